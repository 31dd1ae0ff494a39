#pragma once

#include "base/settings.h"

namespace hca {

inline constexpr TextSetting kMetricProfile{
    "metric.profile", "default",
    "With minimal, read and export only what the findings, the shipped alerts and the fleet "
    "dashboard need",
    "default minimal"};

inline bool is_minimal(const Settings& settings) {
  return settings.text(kMetricProfile) == "minimal";
}

}  // namespace hca
