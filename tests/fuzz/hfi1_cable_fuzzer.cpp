#include "collectors/drivers/hfi1/text_formats.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::hfi1 {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  if (const auto cable = parse_cable(text).value_or(std::nullopt)) {
    const std::string fields = cable->vendor + cable->part_number + cable->serial_number;
    fuzzing::require(std::ranges::all_of(fields, [](char c) { return c >= ' ' && c <= '~'; }));
  }
  return 0;
}

}  // namespace hca::hfi1
