#include "collectors/drivers/hfi1/counter_formats.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::hfi1 {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  // A names file, a bar, and a values file.
  const size_t bar = std::min(text.find('|'), text.size());
  const std::string_view bytes = text.substr(std::min(bar + 1, text.size()));
  const auto names = parse_counter_names(text.substr(0, bar));
  if (!names) return 0;
  fuzzing::require(parse_counter_values(bytes, names->size()).has_value() ==
                   (bytes.size() == 8 * names->size()));
  for (const std::string& name : *names) {
    if (const auto parsed = parse_counter_name(name))
      fuzzing::require(name.starts_with(parsed->base));
  }
  return 0;
}

}  // namespace hca::hfi1
