#pragma once

#include <string>

#include "base/json.h"
#include "exporter/probe/results.h"

// What a probe tried, which follows its verdict.
namespace hca::probe {

std::string speed_text(double bytes_per_second);  // "391 Gb/s", "8.1 Mb/s"

std::string results_text(const ProbeResults& results);

// The members "ports", "paths", "untried" and "bandwidth".
Json results_json(const ProbeResults& results);

}  // namespace hca::probe
