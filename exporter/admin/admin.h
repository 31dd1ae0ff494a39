#pragma once

#include <memory>

#include "exporter/admin/api.h"
#include "exporter/scrape/engine.h"

namespace hca {

// The admin settings and the token file, which are checked only if there is one.
Result<void> check_admin_settings(const Settings& settings, bool has_tls);

// The admin API's parts, wired from the settings. It exists with or without an admin listener.
struct Admin {
  Admin(Kernel& kernel, const Settings& settings, Engine& engine, OwnMetrics& own_metrics,
        Log& log);

  // Applies the baselines, and adds the metrics of faults and resets.
  void amend(Snapshot& scrape, bool since_baseline);

  bool idle() { return faults.idle() && api.idle(); }

  const bool enabled;
  Inventory inventory;
  Baselines baselines;
  Faults faults;
  Resets resets;
  AdminApi api;
};

}  // namespace hca
