#pragma once

#include <functional>

#include "base/duration.h"
#include "exporter/probe/route.h"

// Writes over reliable connections.
namespace hca::probe {

// Writes from one of the port's queue pairs to another, and compares the bytes. An error that
// is_unanswered() may be the fault of the host's routes.
Result<void> write_to_itself(const Endpoint& port, Clock::time_point deadline);

// One end of timed writes.
struct Writing {
  const Endpoint& port;
  Route route;                  // to the other end
  std::function<void()> visit;  // moves this thread to the port's NUMA node
};

// Writes for about `length`, and gives the bytes a second that were acknowledged.
Result<double> time_writes(const Writing& from, const Writing& to, Duration length);

}  // namespace hca::probe
