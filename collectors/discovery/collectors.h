#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector device_collector();

}  // namespace hca
