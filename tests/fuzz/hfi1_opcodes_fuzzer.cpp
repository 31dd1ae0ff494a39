#include <fmt/core.h>

#include "collectors/drivers/hfi1/text_formats.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::hfi1 {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  fuzzing::require_of_lines(text, parse_opcode_line, [](const OpcodeTraffic& traffic) {
    return parse_opcode_line(fmt::format("{:02x} {}/{}", traffic.opcode, traffic.packets,
                                         traffic.bytes)) == traffic;
  });
  return 0;
}

}  // namespace hca::hfi1
