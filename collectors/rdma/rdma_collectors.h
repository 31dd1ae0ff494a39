#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector device_collector();
Collector ports_collector();
Collector counters_collector();
Collector planes_collector();
Collector resources_collector();
Collector workloads_collector();
Collector ethernet_collector();

}  // namespace hca
