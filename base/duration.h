#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/result.h"

namespace hca {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::milliseconds;

// Prometheus's notation: 500ms, 1m30s. At most ten years, so that adding it to a clock is safe.
Result<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

inline double to_seconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// Negative once the deadline has passed.
inline Duration time_until(Clock::time_point deadline) {
  return std::chrono::duration_cast<Duration>(deadline - Clock::now());
}

inline double seconds_since_1970() {
  return to_seconds(std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace hca
