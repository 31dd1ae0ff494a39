#include "exporter/admin/core/inventory.h"

#include <algorithm>
#include <set>

#include "exporter/sampling/host_settings.h"

namespace hca {
namespace {

std::vector<Collector> debug_collectors(const DriverTable& drivers) {
  std::vector<Collector> collectors;
  for (const Driver* driver : drivers.rows) {
    for (const auto make : driver->collectors) collectors.push_back(make());
  }
  std::erase_if(collectors, [](const Collector& one) { return one.debug_root.empty(); });
  return collectors;
}

std::vector<std::string> debug_roots(const std::vector<Collector>& collectors) {
  std::set<std::string> roots;
  for (const Collector& collector : collectors) roots.emplace(collector.debug_root);
  return {roots.begin(), roots.end()};
}

}  // namespace

Inventory::Inventory(Kernel& kernel, Controls controls, const Settings& settings)
    : kernel_(kernel),
      controls_(std::move(controls)),
      debug_collectors_(debug_collectors(controls_.drivers)),
      settings_(settings),
      includes_(device_filter_from(settings)),
      surveyor_(kernel, controls_.drivers, paths_from(settings), includes_,
                debug_roots(debug_collectors_)) {}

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

std::map<std::string, Target> Inventory::everything(const Host& host) const {
  std::map<std::string, Target> found;
  const auto add = [&](ListTargets list) {
    for (const Target& target : targets(host, list)) found.emplace(target.device, target);
  };
  add(every_adapter);
  for (const Collector& collector : debug_collectors_) add(collector.targets);
  found.erase("");  // a module's own statistics
  return found;
}

Result<Target> Inventory::find_anywhere(const Host& host, const std::string& device) const {
  if (auto found = everything(host).extract(device)) return found.mapped();
  return refuse(Refusal::kUnknown,
                "no device " + in_quotes(device) + "; use its `device` label in the metrics");
}

}  // namespace hca
