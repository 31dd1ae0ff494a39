#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "collectors/kernel/kernel.h"

namespace hca {

// One line of `devlink health`.
struct HealthReporter {
  std::string_view bus_device;  // 0000:3b:00.0, mlx5_core.eth.0
  std::string_view name;
  bool is_healthy;
  uint64_t errors;
  uint64_t recoveries;
};

// Every reporter of every device, from kernel memory. It takes each device's lock in turn, and asks
// for no dump and no diagnosis. ENOENT if the kernel has no devlink.
Result<void> devlink_health(Kernel& kernel, const std::function<void(const HealthReporter&)>& take);

}  // namespace hca
