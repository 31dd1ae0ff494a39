#pragma once

#include "collectors/core/host.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/netdev.h"
#include "collectors/kernel/physical_interfaces.h"

namespace hca {

// A sub-function has no PCI function of its own: its `pci_path` is its parent's.
inline bool is_sub_function(const Device& device) {
  return device.bus_name.find(".sf.") != std::string::npos;
}

// The PCI function that a virtual function or sub-function was carved from, or empty.
inline const std::string& parent_function(const Device& device) {
  return is_sub_function(device) ? device.pci_address : device.parent_pci_address;
}

enum class SwitchRole { kUnknown, kUplink, kRepresentor };

// What a switchdev port is, by its interface. Its number does not tell: Linux puts the uplink after
// its own representors, but before those of a bonded peer.
inline SwitchRole switch_role(const Reading& reading, const Device& device,
                              const std::string& netdev) {
  const std::string path = netdev_path(reading, device, netdev);
  if (path.empty()) return SwitchRole::kUnknown;
  if (is_virtual_function(reading.kernel, path)) return SwitchRole::kRepresentor;
  // A wire is p0 or p1. A name that cannot be read may be a representor's.
  const std::string name = reading.kernel.text_or_empty(path + "/phys_port_name");
  return name.starts_with('p') && !name.starts_with("pf") ? SwitchRole::kUplink
                                                          : SwitchRole::kUnknown;
}

}  // namespace hca
