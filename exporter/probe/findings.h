#pragma once

#include "exporter/health/finding.h"
#include "exporter/probe/results.h"

namespace hca::probe {

// What the probe's own packets showed, the worst first.
Findings probe_findings(const Evidence& evidence, const ProbeResults& results);

}  // namespace hca::probe
