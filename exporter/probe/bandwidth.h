#pragma once

#include <memory>
#include <vector>

#include "exporter/probe/plan.h"

namespace hca::probe {

// Fails, naming it, if a process uses the adapter or a function that shares its wire. `own` is how
// many of its ports this process has open.
Result<void> check_idle(Kernel& kernel, const Host& host, const Adapter& adapter, size_t own);

// One for each of the results' ports, which is null unless it passed its loopback.
using Endpoints = std::vector<std::shared_ptr<const Endpoint>>;

// Times writes from and to each port, one pair at a time. A port that looks slow gets other
// partners, so that the fault is not put down to the wrong end.
void measure_bandwidth(const Plan& plan, const Endpoints& ports, ProbeResults& results);

}  // namespace hca::probe
