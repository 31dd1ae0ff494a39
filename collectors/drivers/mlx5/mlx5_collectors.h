#pragma once

#include "collectors/core/collector.h"

namespace hca::mlx5 {

Collector commands_collector();
Collector resources_collector();
Collector objects_collector();
Collector phy_collector();

}  // namespace hca::mlx5
