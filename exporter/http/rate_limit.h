#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>

#include "base/duration.h"

namespace hca {

// One request for each `interval`, and up to `burst` at once. With no interval there is no limit.
struct RateLimit {
  std::chrono::duration<double> interval{};
  double burst = 0;
};

// A token bucket for all clients together. Thread-safe.
class RateLimiter {
 public:
  bool admits(const RateLimit& limit, Clock::time_point now = Clock::now()) {
    if (limit.interval.count() <= 0) return true;
    const std::scoped_lock lock(mutex_);
    now = std::max(now, last_);
    spent_ = std::clamp(spent_ - (now - last_) / limit.interval, 0.0, limit.burst);
    last_ = now;
    if (spent_ + 1 > limit.burst) return false;
    ++spent_;
    return true;
  }

 private:
  std::mutex mutex_;
  double spent_ = 0;
  Clock::time_point last_;
};

}  // namespace hca
