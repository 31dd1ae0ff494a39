#pragma once

#include <string_view>
#include <vector>

#include "collectors/discovery/debugfs_targets.h"

namespace hca {

// The driver's top directory in debugfs, for Collector::debug_root.
inline constexpr std::string_view kHfi1Root = "hfi1";

Result<void> check_hfi1_device_map(std::string_view text);

inline constexpr PairsSetting kHfi1DeviceMap{
    "hfi1.device-map", "",
    "Which RDMA device each hfi1 debugfs directory belongs to, as in hfi1_0=opap59s0. Needed "
    "only where two or more adapters were renamed",
    check_hfi1_device_map};

// A target for each directory in it, as DebugMatching::finish describes.
std::vector<Target> hfi1_targets(const Survey& survey);

}  // namespace hca
