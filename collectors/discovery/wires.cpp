#include "collectors/discovery/wires.h"

#include "collectors/discovery/netdev.h"
#include "collectors/discovery/physical_interfaces.h"
#include "collectors/kernel/kernel.h"

namespace hca {

std::vector<Wire> wires_of(const Reading& reading, const Device& device) {
  Kernel& kernel = reading.kernel;
  std::vector<Wire> wires;
  for (const uint32_t port : device.ports) {
    if (link_layer_of(kernel, device, port) != "Ethernet") continue;
    const std::string top = port_netdev(kernel, device, port);
    if (netdev_path(reading, device, top).empty()) continue;
    for (const std::string& name :
         lowest_interfaces(kernel, reading.host.paths.sysfs + "/class/net", top)) {
      std::string path = netdev_path(reading, device, name);
      if (path.empty() || is_representor(kernel, path)) continue;
      wires.push_back({port, name, std::move(path)});
    }
  }
  return wires;
}

}  // namespace hca
