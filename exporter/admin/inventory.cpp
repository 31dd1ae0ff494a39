#include "exporter/admin/inventory.h"

#include <algorithm>
#include <set>

#include "exporter/scrape/host_settings.h"

namespace hca {
namespace {

std::vector<std::string> debug_roots(const Controls& controls) {
  std::set<std::string> roots;
  for (const auto& control : controls.faults) roots.emplace(control.debug_root);
  for (const auto& control : controls.resets) roots.emplace(control.debug_root);
  roots.erase("");
  return {roots.begin(), roots.end()};
}

}  // namespace

Inventory::Inventory(Kernel& kernel, Controls controls, const Settings& settings)
    : kernel_(kernel),
      controls_(std::move(controls)),
      settings_(settings),
      includes_(device_filter_from(settings)),
      surveyor_(kernel, paths_from(settings), includes_, debug_roots(controls_)) {}

std::shared_ptr<const Host> Inventory::host() {
  const std::scoped_lock lock(mutex_);
  return surveyor_.survey();
}

std::vector<Target> Inventory::targets(const Host& host, ListTargets list) const {
  std::vector<Target> found = list({host, settings_, kernel_});
  std::erase_if(found, [this](const Target& target) { return !includes_(target.device); });
  return found;
}

std::optional<Result<Target>> Inventory::find(const Host& host, ListTargets list,
                                              const std::string& device) const {
  const std::vector<Target> all = targets(host, list);
  const auto found = std::ranges::find(all, device, &Target::device);
  if (found == all.end()) return std::nullopt;
  if (const auto& obstacle = found->obstacle) {
    return refuse(Refusal::kUnable, device + ": " + obstacle->cause + "; " + obstacle->fix);
  }
  return *found;
}

Result<Target> Inventory::find_anywhere(const Host& host, const std::string& device) const {
  std::vector<ListTargets> lists{every_adapter};
  for (const auto& control : controls_.faults) lists.push_back(control.targets);
  for (const auto& control : controls_.resets) lists.push_back(control.targets);
  for (const ListTargets list : lists) {
    if (const auto found = find(host, list, device)) {
      return found->value_or(Target{.device = device});
    }
  }
  return refuse(Refusal::kUnknown,
                "no device " + in_quotes(device) + "; use its `device` label in the metrics");
}

}  // namespace hca
