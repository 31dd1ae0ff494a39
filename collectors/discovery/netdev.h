#pragma once

#include <string>
#include <string_view>

#include "collectors/core/collector.h"

namespace hca {

// InfiniBand or Ethernet. Empty if it cannot be read.
std::string link_layer_of(Kernel& kernel, const Device& device, uint32_t port);

// Whether the device has a port for each representor.
bool is_switchdev(Kernel& kernel, const Device& device);

// The network interface behind a port, or IPoIB's on top of it. Empty if there is none.
// It reads only kernel memory, except that a switchdev port costs a port query.
std::string port_netdev(Kernel& kernel, const Device& device, uint32_t port);

// That interface's directory in sysfs. Empty if it is not in this network namespace.
std::string netdev_path(const Reading& reading, const Device& device, const std::string& netdev);

// What its `operstate` means. Drivers that do not track their state say `unknown`, which the kernel
// treats as up.
inline bool means_up(std::string_view operstate) {
  return operstate == "up" || operstate == "unknown";
}

}  // namespace hca
