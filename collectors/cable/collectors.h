#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector transceivers_collector();
Collector neighbors_collector();

}  // namespace hca
