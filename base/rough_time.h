#pragma once

#include <ctime>

#include "base/duration.h"

namespace hca {

// Clock's time, up to 10 ms behind, at a fifth of the cost. It is for what runs for every file.
inline Clock::time_point rough_time() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return Clock::time_point(std::chrono::seconds(now.tv_sec) +
                           std::chrono::nanoseconds(now.tv_nsec));
}

}  // namespace hca
