#pragma once

#include "exporter/health/look.h"
#include "exporter/history/history.h"

namespace hca {

// Adds the findings to the look's snapshot, and what the history has to say if it is not null.
void add_finding_metrics(Look& look, const History* history);

// Makes it known that the history is not being stored, as a collector that fails would.
void add_history_failure(Snapshot& snapshot, const std::string& path, const Error& error);

}  // namespace hca
