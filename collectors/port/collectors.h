#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector ports_collector();
Collector ethernet_collector();
Collector addresses_collector();

}  // namespace hca
