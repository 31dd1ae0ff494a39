#include "collectors/discovery/physical_interfaces.h"

#include <vector>

#include "collectors/kernel/kernel.h"

namespace hca {
namespace {

std::vector<std::string> directly_below(Kernel& kernel, const std::string& path) {
  constexpr std::string_view kPrefix = "lower_";
  std::vector<std::string> names;
  for (const std::string& name : kernel.names_or_empty(path)) {
    if (name.starts_with(kPrefix)) names.push_back(name.substr(kPrefix.size()));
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

bool is_representor(Kernel& kernel, const std::string& path) {
  // Representors are pf0, pf0vf3, c1pf0sf8 and so on; a wire is p0.
  return kernel.text_or_empty(path + "/phys_port_name").find("pf") != std::string::npos;
}

}  // namespace hca
