#pragma once

#include "exporter/sampling/snapshot.h"
#include "model/host_state.h"

namespace hca {

// The host as the snapshot's reports tell of it, those that were not asked for included.
HostState state_of(const Snapshot& snapshot);

}  // namespace hca
