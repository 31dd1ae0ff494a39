#pragma once

#include "collectors/core/host.h"
#include "collectors/kernel/files.h"

namespace hca {

// A sub-function has no PCI function of its own: its `pci_path` is its parent's.
inline bool is_sub_function(const Device& device) {
  return device.bus_name.find(".sf.") != std::string::npos;
}

// The PCI function that a virtual function or sub-function was carved from, or empty.
inline const std::string& parent_function(const Device& device) {
  return is_sub_function(device) ? device.pci_address : device.parent_pci_address;
}

// Whether this port, if it is Ethernet, stands for a virtual function and has no wire. That is
// every mlx5 port after the uplink in switchdev mode, the only one with device-level counters.
inline bool may_be_representor(const Device& device, uint32_t port) {
  return device.driver == "mlx5" && port != device.ports.front() &&
         exists(device.path + "/hw_counters");
}

}  // namespace hca
