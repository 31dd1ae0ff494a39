#pragma once

#include "exporter/health/finding.h"
#include "exporter/health/policy.h"

namespace hca {

// Everything that the checks find, before it is sifted.
Findings run_checks(const Facts& facts, const Policy& policy);

// Leaves one finding for each fault and none that is ignored, and puts the worst first.
Findings sift(Findings found, const Policy& policy);

// What is wrong with the host in this snapshot.
inline Findings findings_of(const Snapshot& snapshot, const Policy& policy) {
  return sift(run_checks(Facts(snapshot), policy), policy);
}

}  // namespace hca
