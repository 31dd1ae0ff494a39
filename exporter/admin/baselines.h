#pragma once

#include <map>
#include <mutex>
#include <string>

#include "collectors/control/control.h"
#include "exporter/scrape/snapshot.h"

namespace hca {

// Snapshots of devices' counters, for /metrics?since=baseline. Thread-safe.
class Baselines {
 public:
  // Replaces the device's baseline with its counters in `fresh`, and returns them.
  Result<Readings> take(const std::string& device, const Snapshot& fresh);

  // Every scrape passes through here, so that a counter seen below its baseline loses it. It is
  // changed only if `subtract`.
  void apply(Snapshot& scrape, bool subtract);

  bool empty();

 private:
  using Series = std::pair<const Family*, Labels>;

  struct Baseline {
    Clock::time_point started;
    bool failed = false;
    std::map<Series, Value> counters;
  };
  using Snapshots = std::map<const Collector*, Baseline>;

  static std::shared_ptr<Report> since(Baseline& snapshot, const Report& report);

  std::mutex mutex_;
  std::map<std::string, Snapshots> by_identity_;
};

}  // namespace hca
