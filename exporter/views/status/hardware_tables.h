#pragma once

#include "exporter/health/evidence.h"
#include "exporter/views/status/overview.h"

namespace hca {

// A row is marked by the worst finding about it or its adapter.
Overview::Table port_table(const Evidence& evidence, const Findings& findings);
Overview::Table adapter_table(const HostState& host, const Findings& findings);

}  // namespace hca
