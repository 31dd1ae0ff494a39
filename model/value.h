#pragma once

#include <bit>
#include <cstdint>

namespace hca {

// Wide enough for a 64-bit counter scaled to bytes, so integers are never rounded.
using Integer = __uint128_t;

// A sample's value: a whole number or a real one.
class Value {
 public:
  Value() = default;
  Value(Integer whole)
      : high_(static_cast<uint64_t>(whole >> 64U)), low_(static_cast<uint64_t>(whole)) {}
  Value(double real) : high_(kMarkOfReal), low_(std::bit_cast<uint64_t>(real)) {}

  [[nodiscard]] bool is_whole() const { return high_ != kMarkOfReal; }

  // Only if is_whole().
  [[nodiscard]] Integer whole() const { return Integer{high_} << 64U | low_; }

  [[nodiscard]] double real() const {
    return is_whole() ? static_cast<double>(whole()) : std::bit_cast<double>(low_);
  }

  bool operator==(const Value&) const = default;

 private:
  // No sum of counters comes near this, and a page holds too many values for a separate tag.
  static constexpr uint64_t kMarkOfReal = UINT64_MAX;

  uint64_t high_ = 0;
  uint64_t low_ = 0;
};

}  // namespace hca
