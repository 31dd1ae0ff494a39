#include "collectors/discovery/netdev.h"

#include <algorithm>

#include "base/numbers.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/rdma_netlink.h"

namespace hca {
namespace {

// Older IPoIB drivers leave dev_port at 0 and give the index in dev_id. Newer ones set both, and
// log a complaint if dev_id is read when dev_port is above 0.
Result<uint64_t> port_index(Kernel& kernel, const std::string& netdev) {
  auto index = parse_number(kernel.text_or_empty(netdev + "/dev_port"));
  if (index.value_or(0) > 0) return index;
  auto older_index = parse_number(kernel.text_or_empty(netdev + "/dev_id"));
  return older_index ? older_index : index;
}

std::string sibling_netdev(Kernel& kernel, const Device& device, uint32_t port) {
  const std::string directory = device.path + "/device/net/";
  // By name, so that ib0 comes before its partitions such as ib0.8001.
  for (const std::string& name : kernel.names_or_empty(directory)) {
    if (port_index(kernel, directory + name) == port - 1) return name;
  }
  return {};
}

}  // namespace

std::string link_layer_of(Kernel& kernel, const Device& device, uint32_t port) {
  return kernel.text_or_empty(device.port_path(port) + "/link_layer");
}

bool is_switchdev(Kernel& kernel, const Device& device) {
  const std::string_view file = device.traits().switchdev_file;
  return !file.empty() && kernel.exists((device.path + "/").append(file));
}

std::string port_netdev(Kernel& kernel, const Device& device, uint32_t port) {
  // Slot 0 holds the default GID, which belongs to the port's own interface and not to a VLAN.
  // An empty slot gives EINVAL.
  std::string name = kernel.text_or_empty(device.port_path(port) + "/gid_attrs/ndevs/0");
  if (name.empty()) name = kernel.text_or_empty(device.path + "/parent");
  if (!name.empty()) return name;
  if (!is_switchdev(kernel, device)) return sibling_netdev(kernel, device, port);
  // These ports have no GIDs, and all their interfaces claim to be the first port.
  return RdmaNetlink(kernel, device.name).netdev(port).value_or("");
}

std::string netdev_path(const Reading& reading, const Device& device, const std::string& netdev) {
  if (netdev.empty() || netdev.find('/') != std::string::npos) return {};
  Kernel& kernel = reading.kernel;
  std::string path = reading.host.paths.sysfs + "/class/net/" + netdev;
  if (!kernel.exists(path)) return {};
  // A virtual function's interface may have moved to a container, and be named like one of ours.
  const bool movable = !device.parent_pci_address.empty();
  const std::string owner = kernel.link_name(path + "/device");
  if (movable && !owner.empty() && owner != device.bus_name) return {};
  return path;
}

std::set<std::string> lowest_interfaces(Kernel& kernel, const std::string& net,
                                        const std::string& interface) {
  constexpr std::string_view kBelow = "lower_";
  const std::string directory = net + "/";
  std::set<std::string> lowest;
  std::set<std::string> seen;
  for (std::vector<std::string> pending{interface}; !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(name).second) continue;
    const size_t before = pending.size();
    for (const std::string& entry : kernel.names_or_empty(directory + name)) {
      if (entry.starts_with(kBelow)) pending.push_back(entry.substr(kBelow.size()));
    }
    if (pending.size() == before) lowest.insert(name);
  }
  return lowest;
}

bool is_representor(Kernel& kernel, const std::string& path) {
  // Representors are pf0, pf0vf3, c1pf0sf8 and so on; a wire is p0.
  return kernel.text_or_empty(path + "/phys_port_name").find("pf") != std::string::npos;
}

std::vector<WireOfPort> wires_under(const Reading& reading, const Device& device, uint32_t port,
                                    const std::string& top) {
  std::vector<WireOfPort> wires;
  for (const std::string& name :
       lowest_interfaces(reading.kernel, reading.host.paths.sysfs + "/class/net", top)) {
    std::string path = netdev_path(reading, device, name);
    if (!path.empty()) wires.push_back({port, name, std::move(path)});
  }
  if (wires.size() < 2 || device.role == Role::kSoftware) return wires;
  std::vector<WireOfPort> own;
  bool is_shared = false;
  for (const WireOfPort& wire : wires) {
    const std::string function = reading.kernel.link_name(wire.path + "/device");
    if (function == device.bus_name) {
      own.push_back(wire);
      continue;
    }
    is_shared = is_shared || std::ranges::any_of(reading.host.devices, [&](const auto& other) {
                  return other->bus_name == function && other->role != Role::kSoftware;
                });
  }
  return is_shared ? own : wires;
}

std::vector<WireOfPort> wires_of(const Reading& reading, const Device& device) {
  Kernel& kernel = reading.kernel;
  std::vector<WireOfPort> wires;
  for (const uint32_t port : device.ports) {
    if (link_layer_of(kernel, device, port) != "Ethernet") continue;
    const std::string top = port_netdev(kernel, device, port);
    if (netdev_path(reading, device, top).empty()) continue;
    for (WireOfPort& wire : wires_under(reading, device, port, top)) {
      if (!is_representor(kernel, wire.path)) wires.push_back(std::move(wire));
    }
  }
  return wires;
}

SwitchRole switch_role(const Reading& reading, const Device& device, const std::string& netdev) {
  const std::string path = netdev_path(reading, device, netdev);
  if (path.empty()) return SwitchRole::kUnknown;
  if (is_representor(reading.kernel, path)) return SwitchRole::kRepresentor;
  // A wire is p0 or p1. A name that cannot be read may be a representor's.
  const std::string name = reading.kernel.text_or_empty(path + "/phys_port_name");
  return name.starts_with('p') && !name.starts_with("pf") ? SwitchRole::kUplink
                                                          : SwitchRole::kUnknown;
}

}  // namespace hca
