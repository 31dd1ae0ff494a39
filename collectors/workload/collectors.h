#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector resources_collector();
Collector workloads_collector();

}  // namespace hca
