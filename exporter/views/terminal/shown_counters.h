#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "collectors/core/batch.h"

// The counters that `top` and `measure` show.
namespace hca {


struct EventKind {
  CounterKind kind;
  std::string_view title;
};

inline constexpr auto kEventKinds = std::to_array<EventKind>({
    {CounterKind::kError, "errors"},
    {CounterKind::kRetry, "retries"},
    {CounterKind::kCongestion, "congestion"},
});

// Empty for a family that is not shown.
std::optional<CounterKind> counter_kind(std::string_view family);

// Such as symbol_errors, or ethernet_pause_frames_receive.
std::string counter_name(const Sample& sample);

}  // namespace hca
