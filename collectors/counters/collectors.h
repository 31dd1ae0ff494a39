#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector counters_collector();

}  // namespace hca
