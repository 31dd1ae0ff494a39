#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector device_collector();
Collector ports_collector();
Collector counters_collector();

}  // namespace hca
