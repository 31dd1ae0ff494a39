#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector bit_errors_collector();
Collector transceivers_collector();
Collector neighbors_collector();

}  // namespace hca
