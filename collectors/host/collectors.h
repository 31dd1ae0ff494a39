#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector host_collector();
Collector temperature_collector();
Collector devlink_collector();
Collector setup_collector();
Collector kernel_log_collector();

}  // namespace hca
