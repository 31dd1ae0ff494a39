#pragma once

#include <cstdint>
#include <random>
#include <string>

namespace hca::testing {

// Seeded input for property tests: the same on every run.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t below(uint64_t limit) { return engine_() % limit; }

  // As likely to be short as long.
  uint64_t number() { return engine_() >> below(64); }

  // Any bytes, with plenty of those that need escaping.
  std::string bytes(size_t longest) {
    constexpr std::string_view kAwkward = "\"\\\n\r{},= aZ9_";
    std::string text(below(longest + 1), '\0');
    for (char& c : text) {
      c = below(2) == 0 ? kAwkward[below(kAwkward.size())] : static_cast<char>(below(256));
    }
    return text;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace hca::testing
