#pragma once

#include <string_view>
#include <vector>

#include "collectors/discovery/debugfs_targets.h"

namespace hca {

// The driver's top directory in debugfs, for Collector::debug_root.
inline constexpr std::string_view kMlx5Root = "mlx5";

// A target for each directory in it, as DebugMatching::finish describes.
std::vector<Target> mlx5_targets(const Survey& survey);

}  // namespace hca
