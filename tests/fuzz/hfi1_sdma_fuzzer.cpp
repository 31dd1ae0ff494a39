#include "collectors/drivers/hfi1/text_formats.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::hfi1 {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  fuzzing::require_of_lines(text, parse_sdma_line, [](const SdmaEngine& engine) {
    return is_plain_name(engine.state) && engine.queue_depth <= UINT32_MAX;
  });
  return 0;
}

}  // namespace hca::hfi1
