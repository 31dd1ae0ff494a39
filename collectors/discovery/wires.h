#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// A physical interface under an Ethernet port.
struct Wire {
  uint32_t port;
  std::string interface;
  std::string path;  // in sysfs
};

// Follows each port through its bonds and VLANs. In switchdev mode that costs a query a port.
std::vector<Wire> wires_of(const Reading& reading, const Device& device);

}  // namespace hca
