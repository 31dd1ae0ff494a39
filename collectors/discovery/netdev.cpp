#include "collectors/discovery/netdev.h"

#include "base/numbers.h"
#include "collectors/drivers/table.h"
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
  return device.traits().has_switchdev && kernel.exists(device.path + "/hw_counters");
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

}  // namespace hca
