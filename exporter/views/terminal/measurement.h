#pragma once

#include <string>

#include "exporter/health/finding.h"
#include "exporter/views/terminal/totals.h"

namespace hca {

// What `measure` reports: a watch that began before the command and ended after it.
struct Measurement {
  std::vector<const PortTotals*> ports;
  double start, end;  // on the clock of `host`
  const HostState& host;
  const Findings& findings;
  std::string job;
  bool has_ended;  // otherwise the command still ran, or was killed together with us
};

std::string measurement_text(const Measurement& measurement);
std::string measurement_json(const Measurement& measurement);

}  // namespace hca
