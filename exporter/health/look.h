#pragma once

#include "exporter/health/finding.h"
#include "exporter/sampling/snapshot.h"
#include "model/host_state.h"

namespace hca {

// One look at this host: the reports, the state that they give, and what is wrong with it.
struct Look {
  Snapshot snapshot;
  HostState state{};
  Findings findings{};
  Number history_age{};  // in seconds; empty if the findings were made without history
};

}  // namespace hca
