#pragma once

#include <string>

#include "exporter/views/terminal/watch.h"

namespace hca {

// What `measure` reports: a watch that began before the command and ended after it.
struct Measurement {
  std::vector<const WatchedPort*> ports;
  Clock::time_point start;
  Clock::time_point end;
};

std::string measurement_text(const Measurement& measurement);
std::string measurement_json(const Measurement& measurement);

}  // namespace hca
