#pragma once

#include <functional>

#include "collectors/core/host.h"
#include "exporter/probe/crew.h"
#include "exporter/probe/endpoint.h"
#include "exporter/probe/results.h"

namespace hca::probe {

// All of it must last for as long as the crew has threads.
struct Plan {
  const Verbs& verbs;
  Kernel& kernel;
  const Host& host;
  const Evidence& evidence;
  Crew& crew;
  std::function<HostState()> read_counters;
  Choices choices;
  bool wants_bandwidth;
  Clock::time_point deadline;
};

}  // namespace hca::probe
