// Ends the faults that an earlier run has left in the journal.
#include <algorithm>
#include <cerrno>

#include "exporter/admin/faults/faults.h"

namespace hca {
namespace {

Result<FaultSite> site_of(const JournalEntry& entry, const Inventory& inventory,
                          const Paths& paths) {
  const Controls& controls = inventory.controls();
  const auto control = std::ranges::find(controls.faults, entry.control, &FaultControl::name);
  if (control == controls.faults.end()) return failure("no control " + in_quotes(entry.control));
  return control->relocate(inventory.kernel(), paths, entry.directory)
      .map([&](const std::string& directory) {
        return FaultSite{&inventory.kernel(), &*control, directory, entry.device};
      });
}

// With no adapters to filter or to tell apart, every directory is listed under its own name.
void add_every_site(Leases::Sites& sites, const Inventory& inventory, Host host) {
  host.devices.clear();
  for (const FaultControl& control : inventory.controls().faults) {
    for (const Target& target : control.targets({host, inventory.settings(), inventory.kernel()})) {
      const FaultSite site{&inventory.kernel(), &control, target.path, target.device};
      if (!target.obstacle) sites.emplace(site.key(), site);
    }
  }
}

}  // namespace

Leases::Disarmed recover(Leases& leases, Inventory& inventory) {
  Journal& journal = leases.journal();
  const auto files = journal.read();
  if (files && files->empty()) return {};
  // Another user's journal, and so not this process's faults to end.
  if (!files && files.error().code == EACCES) return {{}, failure(files.error())};

  const auto host = inventory.host();
  Leases::Sites sites;
  std::string damage = files ? "" : files.error().message;
  const std::vector<Journal::File> found = files.value_or(std::vector<Journal::File>());
  std::vector<std::string> damaged;
  for (const auto& [name, entry] : found) {
    const auto site = entry.and_then(
        [&](const JournalEntry& read) { return site_of(read, inventory, host->paths); });
    if (site && site->key() == name) {
      sites.emplace(name, *site);
      continue;
    }
    damaged.push_back(name);
    damage = journal.directory() + "/" + name + ": " + (site ? "misnamed" : site.error().message);
  }
  if (!damage.empty()) {
    leases.audit(
        {.action = "replay", .result = "error", .detail = damage + "; disarming every device"});
    add_every_site(sites, inventory, *host);
  }

  Leases::Disarmed disarmed = leases.disarm(sites, "replay", kKernelPatience);
  if (!damage.empty() && host->debugfs != DebugfsState::kMounted) {
    disarmed.result = failure(damage + "; and debugfs is out of reach at " + host->paths.debugfs);
  }
  if (disarmed.result) {
    for (const std::string& name : damaged) journal.remove(name);
  }
  return disarmed;
}

}  // namespace hca
