#include <string>

#include "collectors/kernel/lines.h"
#include "tests/fuzz/fuzzing.h"

namespace hca {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  if (const auto value = parse_signed_counter(text)) {
    fuzzing::require(parse_signed_counter(std::to_string(static_cast<int32_t>(*value))) == value);
  }
  return 0;
}

}  // namespace hca
