#pragma once

#include "exporter/admin/api/api.h"
#include "exporter/admin/faults/monitor.h"
#include "exporter/sampling/engine.h"

namespace hca {

// The admin settings and the token file, which are checked only if there is one.
Result<void> check_admin_settings(const Settings& settings, bool has_tls);

// The admin API's parts, wired from the settings. It exists with or without an admin listener.
struct Admin {
  Admin(Kernel& kernel, Controls controls, const Settings& settings, Engine& engine,
        Monitor& host_monitor, OwnMetrics& own_metrics, Log& log);

  // Adds the metrics of faults and resets, and subtracts the baselines if asked to.
  void amend(Snapshot& scrape, bool since_baseline);

  bool idle() { return faults.idle() && monitor.idle() && api.idle(); }

  const bool enabled;
  Inventory inventory;
  Baselines baselines;
  Faults faults;
  FaultMonitor monitor;
  Resets resets;
  AdminApi api;
};

}  // namespace hca
