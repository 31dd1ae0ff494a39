#pragma once

#include "base/duration.h"

namespace hca {

// Paces what seldom changes and costs something to ask, such as identity files.
class Periodic {
 public:
  explicit Periodic(Duration period = std::chrono::minutes(1)) : period_(period) {}

  // True at the first call, and then once a period.
  bool due(Clock::time_point now = Clock::now()) {
    if (now < next_) return false;
    next_ = now + period_;
    return true;
  }

  void make_due() { next_ = Clock::time_point::min(); }

 private:
  Duration period_;
  Clock::time_point next_ = Clock::time_point::min();
};

}  // namespace hca
