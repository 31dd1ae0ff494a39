#pragma once

#include "exporter/health/finding.h"
#include "exporter/scrape/snapshot.h"

namespace hca {

inline constexpr Family kFinding{"rdma_finding", Type::kGauge, "check severity device port",
                                 "1 while a finding stands. The checks are in findings.md."};
inline constexpr Family kFindingCount{"rdma_findings", Type::kGauge, "severity",
                                      "How many findings stand: warning or critical."};

void add_finding_metrics(const Findings& findings, Snapshot& snapshot);

}  // namespace hca
