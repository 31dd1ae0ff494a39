#pragma once

#include "exporter/health/facts.h"
#include "exporter/views/status/overview.h"

namespace hca {

// A row is marked by the worst finding about it.
Overview::Table port_table(const Snapshot& snapshot, const Facts& facts, const Findings& findings);
Overview::Table adapter_table(const Facts& facts, const Findings& findings);

}  // namespace hca
