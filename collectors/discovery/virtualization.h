#pragma once

#include "collectors/core/host.h"
#include "collectors/discovery/netdev.h"
#include "collectors/discovery/physical_interfaces.h"
#include "collectors/kernel/kernel.h"

namespace hca {

enum class SwitchRole { kUnknown, kUplink, kRepresentor };

// An old driver's device for one representor. A true sub-function has a bus device of its own.
inline bool is_representor_device(const Device& device) {
  return device.role == Role::kSubfunction && device.bus_name == device.pci_address;
}

// What a switchdev port is, by its interface. Its number does not tell: Linux puts the uplink after
// its own representors, but before those of a bonded peer.
inline SwitchRole switch_role(const Reading& reading, const Device& device,
                              const std::string& netdev) {
  const std::string path = netdev_path(reading, device, netdev);
  if (path.empty()) return SwitchRole::kUnknown;
  if (is_representor(reading.kernel, path)) return SwitchRole::kRepresentor;
  // A wire is p0 or p1. A name that cannot be read may be a representor's.
  const std::string name = reading.kernel.text_or_empty(path + "/phys_port_name");
  return name.starts_with('p') && !name.starts_with("pf") ? SwitchRole::kUplink
                                                          : SwitchRole::kUnknown;
}

}  // namespace hca
