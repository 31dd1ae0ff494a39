#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// Each driver's top directory in debugfs, for Collector::debug_root.
inline constexpr std::string_view kHfi1Root = "hfi1";
inline constexpr std::string_view kMlx5Root = "mlx5";
inline constexpr std::string_view kHnsRoot = "hns_roce";

Result<void> check_hfi1_device_map(std::string_view text);

inline constexpr Setting kHfi1DeviceMap{
    .name = "hfi1.device-map",
    .kind = SettingKind::kPairs,
    .fallback = "",
    .help =
        "Which RDMA device each hfi1 debugfs directory belongs to, as in hfi1_0=opap59s0. Needed "
        "only where two or more adapters were renamed",
    .check = check_hfi1_device_map};

// One target for each of the driver's directories: `path` is the directory and `device` its
// adapter's name, or its own where it has no adapter. A directory that is, or may be, an excluded
// adapter's has none. An adapter whose directory is out of reach, or cannot be told from another's,
// gets a target with an obstacle and no path.
std::vector<Target> hfi1_targets(const Survey& survey);
std::vector<Target> mlx5_targets(const Survey& survey);
std::vector<Target> hns_targets(const Survey& survey);

// Why a driver's top directory cannot be listed. Nothing if it can, or does not exist.
std::optional<Problem> debugfs_obstacle(const Host& host, std::string_view root);

// Like problem_from, but tells missing privilege (EACCES) from kernel lockdown (EPERM).
Problem debugfs_problem(std::string path, const Error& error);

}  // namespace hca
