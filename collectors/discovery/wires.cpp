#include "collectors/discovery/wires.h"

#include <algorithm>

#include "collectors/discovery/netdev.h"
#include "collectors/discovery/physical_interfaces.h"
#include "collectors/kernel/kernel.h"

namespace hca {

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

}  // namespace hca
