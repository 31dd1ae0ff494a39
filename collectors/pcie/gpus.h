#pragma once

#include <string>
#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// Where each GPU is in the PCI tree, in the order of their addresses.
std::vector<std::string> gpu_paths(const Reading& reading, Batch& batch);

}  // namespace hca
