// The `devlink` collector: what each adapter's driver has reported about its own health.
#include "collectors/kernel/devlink.h"

#include <algorithm>
#include <cerrno>
#include <map>

#include "collectors/discovery/netdev.h"
#include "collectors/discovery/own_cards.h"
#include "collectors/host/collectors.h"
#include "model/families/device.h"

namespace hca {
namespace {

// By bus device, the RDMA device that its reporters count for. Each has one, so none counts twice.
using Owners = std::map<std::string, std::string, std::less<>>;

// Reporters sit on the adapter's own function, on auxiliary devices below it, and on the functions
// of the other interfaces in its bond.
Owners find_owners(const Reading& reading) {
  Owners owners;
  const auto claim = [&](const std::string& link, const Device& device) {
    const std::string name = reading.kernel.link_name(link);
    if (name.empty() || !owners.emplace(name, device.name).second) return;
    for (const std::string& below : reading.kernel.names_or_empty(link)) {
      // An auxiliary device is named module.kind.number, and a sub-function is not ours.
      if (std::ranges::count(below, '.') == 2 && below.find(".sf.") == std::string::npos) {
        owners.emplace(below, device.name);
      }
    }
  };
  for (const auto& device : reading.host.devices) {
    if (is_own_card(*device) && device->role != Role::kSoftware) {
      claim(device->path + "/device", *device);
    }
  }
  for (const auto& device : reading.host.devices) {
    if (!is_own_card(*device) || is_switchdev(reading.kernel, *device)) continue;
    for (const WireOfPort& wire : wires_of(reading, *device)) claim(wire.path + "/device", *device);
  }
  return owners;
}

class DevlinkReader : public Reader {
 public:
  void read(const Reading& reading, Batch& batch) override {
    if (reading.due(search_)) owners_ = find_owners(reading);
    // A device can have a reporter of one name for each of its ports.
    std::map<std::pair<std::string, std::string>, Sum> sums;
    const auto done = devlink_health(reading.kernel, [&](const HealthReporter& reporter) {
      const auto owner = owners_.find(reporter.bus_device);
      if (owner == owners_.end()) return;
      Sum& sum = sums[{owner->second, std::string(reporter.name)}];
      sum = {sum.is_healthy && reporter.is_healthy, sum.errors + reporter.errors,
             sum.recoveries + reporter.recoveries};
    });
    if (!done && done.error().code != ENOENT && done.error().code != EOPNOTSUPP) {
      return batch.fail(problem_from("devlink health", done.error()));
    }
    for (const auto& [key, sum] : sums) {
      const Labels labels{{"device", key.first}, {"reporter", key.second}};
      batch.add(family::kDeviceHealthUp, labels, sum.is_healthy);
      batch.add(family::kDeviceHealthErrors, labels, sum.errors);
      batch.add(family::kDeviceHealthRecoveries, labels, sum.recoveries);
    }
    if (sums.empty()) batch.set_absent();
  }

 private:
  struct Sum {
    bool is_healthy = true;
    uint64_t errors = 0;
    uint64_t recoveries = 0;
  };

  Owners owners_;
  Periodic search_{std::chrono::minutes(5)};
};

}  // namespace

Collector devlink_collector() {
  return {.name = "devlink",
          .help = "Errors and recoveries that each adapter's driver reports through devlink",
          .min_interval = std::chrono::seconds(30),
          .families = {&family::kDeviceHealthUp, &family::kDeviceHealthErrors,
                       &family::kDeviceHealthRecoveries},
          .targets = all_cards_at_once,
          .make_reader = make_reader<DevlinkReader>};
}

}  // namespace hca
