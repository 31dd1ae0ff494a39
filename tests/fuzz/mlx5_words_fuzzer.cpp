#include "collectors/drivers/mlx5/object_formats.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::mlx5 {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  for (const auto recognise : {qp_state, qp_transport, bond_type, bond_port_selection}) {
    const std::string_view word = recognise(text);
    fuzzing::require(is_plain_name(word) && recognise(word) == word);
  }
  if (const auto number = parse_number(text))
    fuzzing::require(parse_number(object_name(*number)) == number);
  return 0;
}

}  // namespace hca::mlx5
