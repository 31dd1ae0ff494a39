#pragma once

#include <optional>

#include "collectors/core/collector.h"
#include "collectors/kernel/problem.h"

namespace hca {

// A sysfs mounted in another network namespace shows only a stub of each device, and reading a
// stub's device-level hw_counters/ crashes some kernels. This returns why that directory must stay
// unread, or nothing if the device is known to be the real one.
std::optional<Problem> stub_hazard(const Reading& reading, const Device& device);

// Explains a device that shows no counters at all, unless that is usual for its driver.
std::optional<Problem> missing_counters(const Device& device);

}  // namespace hca
