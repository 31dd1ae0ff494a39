#include <fmt/core.h>

#include "collectors/drivers/hfi1/text_formats.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::hfi1 {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  fuzzing::require_of_lines(text, parse_fault_line, [](const OpcodeFaults& faults) {
    return parse_fault_line(fmt::format("{:02x} 1/1 (faults rx:{} faults: tx:{})", faults.opcode,
                                        faults.receive, faults.transmit)) == faults;
  });
  return 0;
}

}  // namespace hca::hfi1
