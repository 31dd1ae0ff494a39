#include "collectors/drivers/hns/hns.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::hns {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzzing::text_of(data, size);
  fuzzing::require_of_lines(text, parse_stat_line, [](const Stat& stat) {
    return !stat.name.empty() && stat.name.find_first_not_of(
                                     "abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
  });
  return 0;
}

}  // namespace hca::hns
