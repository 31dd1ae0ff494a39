#pragma once

#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// Every collector, in the order in which one device's are read.
std::vector<Collector> all_collectors();

}  // namespace hca
