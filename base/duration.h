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

}  // namespace hca
