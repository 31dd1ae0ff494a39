#include <utf8.h>

#include "base/numbers.h"
#include "collectors/core/naming.h"
#include "collectors/kernel/port_text.h"
#include "model/labels.h"
#include "tests/fuzz/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hca::fuzzing::require;
  const std::string_view text = hca::fuzzing::text_of(data, size);
  if (const auto number = hca::parse_number(text)) {
    require(hca::parse_decimal(std::to_string(*number)) == *number);
  }
  if (const auto rate = hca::parse_rate(text))
    require(rate->bytes_per_second > 0 || text.size() > 2);
  if (const auto guid = hca::parse_port_guid(text)) require(guid->empty() || guid->size() == 19);
  if (hca::parse_state(text)) require(!text.empty());

  const std::string part = hca::metric_name_part(text);
  require(hca::metric_name_part(part) == part);
  const hca::Labels labels{{"a", text}};
  require(utf8::is_valid(labels.text()) && labels.text().find('\n') == std::string::npos);
  return 0;
}
