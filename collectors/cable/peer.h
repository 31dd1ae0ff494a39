#pragma once

#include <cstdint>
#include <string>

#include "collectors/kernel/kernel.h"

namespace hca {

// The other end of an InfiniBand cable.
struct Neighbor {
  std::string name;  // whatever its owner chose to call it
  std::string guid;  // written as sysfs writes a node GUID
  uint32_t port;
};

// Sends two subnet management queries one hop out of a port, or one if that is not answered.
Result<Neighbor> ask_peer(Kernel& kernel, const std::string& device, uint32_t port, uint32_t lid);

}  // namespace hca
