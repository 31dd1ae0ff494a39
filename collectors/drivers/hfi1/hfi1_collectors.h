#pragma once

#include "collectors/core/collector.h"

namespace hca::hfi1 {

Collector opcodes_collector();
Collector contexts_collector();
Collector driver_collector();
Collector cable_collector();
Collector fault_collector();
Collector counters_collector();
Collector qps_collector();
Collector sdma_collector();

}  // namespace hca::hfi1
