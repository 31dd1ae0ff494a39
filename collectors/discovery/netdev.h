#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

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

// What is at the bottom of an interface's bonds and VLANs, or else the interface itself.
// `net` is class/net in sysfs.
std::set<std::string> lowest_interfaces(Kernel& kernel, const std::string& net,
                                        const std::string& interface);

// Whether the interface in this sysfs directory stands for another function, and so has no wire.
bool is_representor(Kernel& kernel, const std::string& path);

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

enum class SwitchRole { kUnknown, kUplink, kRepresentor };

// An old driver's device for one representor. A true sub-function has a bus device of its own.
inline bool is_representor_device(const Device& device) {
  return device.role == Role::kSubfunction && device.bus_name == device.pci_address;
}

// What a switchdev port is, by its interface. Its number does not tell: Linux puts the uplink after
// its own representors, but before those of a bonded peer.
SwitchRole switch_role(const Reading& reading, const Device& device, const std::string& netdev);

}  // namespace hca
