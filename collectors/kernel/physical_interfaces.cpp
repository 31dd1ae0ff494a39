#include "collectors/kernel/physical_interfaces.h"

#include <algorithm>
#include <array>
#include <vector>

#include "collectors/kernel/kernel.h"

namespace hca {
namespace {

// A guest that was given a virtual function sees no `physfn`, but the PCI id tells.
constexpr auto kMlx5VirtualIds = std::to_array<std::string_view>(
    {"0x1012", "0x1014", "0x1016", "0x1018", "0x101a", "0x101c", "0x101e", "0xa2d3"});

std::vector<std::string> directly_below(Kernel& kernel, const std::string& path) {
  constexpr std::string_view kPrefix = "lower_";
  std::vector<std::string> names;
  for (const DirectoryEntry& entry : kernel.list(path).value_or(std::vector<DirectoryEntry>())) {
    if (entry.name.starts_with(kPrefix)) names.push_back(entry.name.substr(kPrefix.size()));
  }
  return names;
}

}  // namespace

std::set<std::string> lowest_interfaces(Kernel& kernel, const std::string& net,
                                        const std::string& interface) {
  const std::string directory = net + "/";
  std::set<std::string> lowest;
  std::set<std::string> seen;
  for (std::vector<std::string> pending{interface}; !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(name).second) continue;
    const auto below = directly_below(kernel, directory + name);
    if (below.empty()) lowest.insert(name);
    pending.insert(pending.end(), below.begin(), below.end());
  }
  return lowest;
}

bool is_virtual_function(Kernel& kernel, const std::string& path) {
  const std::string driver = kernel.link_name(path + "/device/driver");
  if (driver.ends_with(".sf") || !kernel.link_name(path + "/device/physfn").empty()) return true;
  if (driver == "mlx5_core" &&
      std::ranges::count(kMlx5VirtualIds, kernel.text_or_empty(path + "/device/device")) > 0) {
    return true;
  }
  // Representors are pf0, pf0vf3, c1pf0sf8 and so on; a wire is p0.
  return kernel.text_or_empty(path + "/phys_port_name").find("pf") != std::string::npos;
}

}  // namespace hca
