#pragma once

#include <string>

#include "exporter/health/evidence.h"
#include "exporter/health/finding.h"

namespace hca {

// What is wrong with the host. `history` may be null, and has otherwise observed this state.
Findings findings_of(const HostState& host, const History* history, const Policy& policy);

// Leaves one finding for each fault and none that is ignored, and puts the worst first.
Findings sift(Findings found, const Policy& policy);

// What stays the same for as long as a finding stands, even if its device is renamed.
std::string key_of(const Finding& finding);

}  // namespace hca
