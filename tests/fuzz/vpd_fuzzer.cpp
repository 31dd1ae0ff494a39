// The input is a card's vital product data.

#include "collectors/pcie/card_identity.h"
#include "tests/fuzz/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = hca::fuzzing::text_of(data, size);
  const auto product = hca::parse_product_data(bytes);
  hca::fuzzing::require(!product || bytes.find(product->serial_number) != std::string_view::npos);
  return 0;
}
