#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// A physical interface under an Ethernet port.
struct WireOfPort {
  uint32_t port;
  std::string interface;
  std::string path;  // in sysfs
};

// What is at the bottom of the bonds and VLANs of `top`, which is the port's interface. Where a
// bond joins several RDMA devices, each has only its own function's wire.
std::vector<WireOfPort> wires_under(const Reading& reading, const Device& device, uint32_t port,
                                    const std::string& top);

// Those of every port, without representors. In switchdev mode that costs a query a port.
std::vector<WireOfPort> wires_of(const Reading& reading, const Device& device);

}  // namespace hca
