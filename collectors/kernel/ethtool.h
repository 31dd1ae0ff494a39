#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "collectors/kernel/netlink.h"

namespace hca {

// The address of the interface's device on its bus: 0000:3b:00.0.
Result<std::string> ethtool_bus_name(Kernel& kernel, const std::string& interface);

// What `ethtool -S` prints. `take` is called only once names and values are known to match.
Result<void> ethtool_statistics(
    Kernel& kernel, const std::string& interface,
    const std::function<void(std::string_view name, uint64_t value)>& take);

struct FecBlocks {
  std::optional<uint64_t> corrected;
  std::optional<uint64_t> uncorrectable;
};

// What `ethtool -I --show-fec` prints. Both are empty if the kernel or the driver keeps no count.
Result<FecBlocks> ethtool_fec(Kernel& kernel, const std::string& interface);

}  // namespace hca
