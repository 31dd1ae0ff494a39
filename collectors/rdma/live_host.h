#pragma once

#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// The targets of a collector that uses netlink, verbs or ethtool. Those answer for the running
// kernel, so beside a copied or simulated sysfs they would describe some other adapter.
inline std::vector<Target> live_adapters(const Host& host, const Settings& settings) {
  std::vector<Target> targets = every_adapter(host, settings);
  if (host.live) return targets;
  for (Target& target : targets) {
    target.obstacle = Problem{Reason::kNotApplicable, host.paths.sysfs,
                              "not a live sysfs mount, and this collector asks the running kernel",
                              "on a host with adapters, set path.sysfs to where sysfs is mounted"};
  }
  return targets;
}

}  // namespace hca
