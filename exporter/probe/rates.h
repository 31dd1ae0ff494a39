#pragma once

#include "exporter/health/policy.h"
#include "exporter/probe/results.h"

// What timed writes say of each port. A pair is as slow as its slower end, so a port is judged by
// the best that it has done.
namespace hca::probe {

enum class Direction { kSending, kReceiving };

// Null if it has had none in that direction.
const Transfer* best_transfer(const ProbeResults& results, size_t port, Direction direction);

// Its share of the rate of the slower of its two links.
double share_of(const ProbeResults& results, const Transfer& transfer);

// The best transfer of a like port, if this port's own best is well below it.
const Transfer* faster_like(const ProbeResults& results, size_t port, Direction direction);

// The share that the site expects of the port, or 0.
double expected_share(const Evidence& evidence, const ProbedPort& port);

// Unlike `check`, a group without patterns takes software devices if the host has no others.
bool is_in_group(const Evidence& evidence, const Expectation& group, const ProbedPort& port);

}  // namespace hca::probe
