#pragma once

#include <cstdint>
#include <utility>

namespace hca {

// Some drivers answer a failed firmware query with 0. Prometheus would take that for a reset, and
// the next true value for a spike. So a fall to 0 is believed only when the next read repeats it;
// reading again at once would prove nothing, as the kernel caches the answer.
class ZeroGuard {
 public:
  bool believes(uint64_t value) { return !std::exchange(was_above_zero_, value > 0) || value > 0; }

 private:
  bool was_above_zero_ = false;
};

}  // namespace hca
