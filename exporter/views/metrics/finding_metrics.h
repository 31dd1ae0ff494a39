#pragma once

#include "exporter/health/finding.h"
#include "exporter/sampling/snapshot.h"

namespace hca {

void add_finding_metrics(const Findings& findings, Snapshot& snapshot);

}  // namespace hca
