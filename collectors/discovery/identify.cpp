#include "collectors/discovery/identify.h"

#include <fmt/core.h>

#include <set>

#include "base/numbers.h"
#include "base/text.h"

namespace hca {
namespace {

constexpr std::string_view kPciAddress = "[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]";
// A sub-function is on the auxiliary bus, or under old vendor drivers a mediated device, whose name
// is a UUID.
constexpr std::string_view kSubfunction = "*.sf.* *-*-*-*-*";

// Walks up from the bus device to the PCI function. Returns whether it passed a sub-function.
bool find_pci_function(Kernel& kernel, Device& device) {
  bool passed = false;
  for (std::string path = kernel.real_path(device.path + "/device").value_or("");
       path.starts_with('/'); path.resize(path.rfind('/'))) {
    const std::string name = base_name(path);
    if (is_listed(kPciAddress, name)) {
      device.pci_path = path;
      device.pci_address = name;
      device.parent_pci_address = kernel.link_name(path + "/physfn");
      return passed;
    }
    passed = passed || is_listed(kSubfunction, name);
  }
  // Hyper-V names its own devices by UUID too, so with no function above only the bus tells.
  return is_listed("*.sf.*", device.bus_name);
}

std::string driver_of(Kernel& kernel, const DriverTable& drivers, const Device& device) {
  for (const Driver* row : drivers.rows) {
    if (row->marker_file.empty()) continue;
    if (kernel.exists(fmt::format("{}/{}", device.path, row->marker_file))) {
      return std::string(row->name);
    }
  }
  std::string bus_driver = kernel.link_name(device.path + "/device/driver");
  if (bus_driver.empty() && !device.pci_path.empty()) {
    bus_driver = kernel.link_name(device.pci_path + "/driver");
  }
  const Driver& row = bus_driver.empty() ? drivers.with(&Driver::device_names, device.name)
                                         : drivers.with(&Driver::bus_drivers, bus_driver);
  return row.name.empty() ? bus_driver : std::string(row.name);
}

std::vector<uint32_t> ports_of(Kernel& kernel, const Device& device) {
  std::set<uint32_t> ports;
  for (const std::string& name : kernel.names_or_empty(device.path + "/ports")) {
    const auto number = parse_decimal(name);
    if (number && *number <= UINT32_MAX) ports.insert(static_cast<uint32_t>(*number));
  }
  return {ports.begin(), ports.end()};
}

// A guest sees no `physfn`. A tree that was copied without links may still say MT<decimal id>.
bool has_virtual_id(Kernel& kernel, const Device& device) {
  const std::string_view ids = device.traits().virtual_ids;
  if (ids.empty()) return false;
  auto id = parse_number(kernel.text_or_empty(device.path + "/device/device"));
  if (device.bus_name.empty()) {
    const std::string model = kernel.text_or_empty(device.path + "/hca_type");
    if (model.starts_with("MT")) id = parse_decimal(model.substr(2));
  }
  return id && is_listed(ids, fmt::format("{:04x}", *id));
}

Role role_of(Kernel& kernel, const Device& device, bool is_subfunction) {
  const bool is_on_no_bus =
      device.driver.empty() &&
      kernel.real_path(device.path).value_or("").find("/devices/virtual/") != std::string::npos;
  if (device.traits().is_software || is_on_no_bus) return Role::kSoftware;
  if (is_subfunction) return Role::kSubfunction;
  if (!device.parent_pci_address.empty()) return Role::kVirtual;
  return device.included && has_virtual_id(kernel, device) ? Role::kVirtual : Role::kPhysical;
}

}  // namespace

Device identify(Kernel& kernel, const DriverTable& drivers, const std::string& path,
                bool included) {
  Device device;
  device.name = base_name(path);
  device.path = path;
  device.included = included;
  device.bus_name = kernel.link_name(path + "/device");
  const bool is_subfunction = find_pci_function(kernel, device);
  device.driver = driver_of(kernel, drivers, device);
  device.row = &drivers.with(&Driver::name, device.driver);
  if (included) device.ports = ports_of(kernel, device);
  device.role = role_of(kernel, device, is_subfunction);
  if (device.row->role != nullptr) device.role = device.row->role(kernel, device);
  return device;
}

}  // namespace hca
