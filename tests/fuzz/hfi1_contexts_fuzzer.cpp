#include <fmt/core.h>

#include "collectors/drivers/hfi1/text_formats.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::hfi1 {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  fuzzing::require_of_lines(text, parse_context_line, [](const ContextTraffic& traffic) {
    return parse_context_line(fmt::format("  {}:{}", traffic.context, traffic.packets)) == traffic;
  });
  return 0;
}

}  // namespace hca::hfi1
