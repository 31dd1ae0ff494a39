#pragma once

#include "exporter/probe/plan.h"

namespace hca::probe {

// The number of pairs grows with the square of this.
inline constexpr size_t kMostPorts = 64;

// It fails, and says what to do, if it can or may not probe any port at all.
Result<ProbeResults> run_probe(const Plan& plan);

}  // namespace hca::probe
