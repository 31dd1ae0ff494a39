#pragma once

#include "collectors/core/collector.h"

namespace hca::mlx4 {

Collector diag_collector();

}  // namespace hca::mlx4
