#include "collectors/drivers/hfi1/text_formats.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::hfi1 {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  fuzzing::require_of_lines(text, parse_qp_line, [](const Qp& qp) {
    return is_plain_name(qp.transport) && is_plain_name(qp.state) &&
           (!qp.send_queue || qp.send_queue->used < qp.send_queue->size);
  });
  return 0;
}

}  // namespace hca::hfi1
