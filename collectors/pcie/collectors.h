#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector pcie_collector();
Collector gpus_collector();

}  // namespace hca
