#include "collectors/kernel/surveyor.h"

#include <fnmatch.h>
#include <linux/magic.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "base/numbers.h"
#include "base/text.h"
#include "collectors/kernel/drivers.h"
#include "collectors/kernel/kernel.h"

namespace hca {
namespace {

// A sub-function's parent is not the PCI function itself, so walk up until one is found.
void find_pci_function(Kernel& kernel, Device& device) {
  for (std::string path = kernel.real_path(device.path + "/device").value_or(""); !path.empty();
       path.resize(path.rfind('/'))) {
    const std::string name = path.substr(path.rfind('/') + 1);
    if (::fnmatch("[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]", name.c_str(), 0) != 0) {
      continue;
    }
    device.pci_path = path;
    device.pci_address = name;
    device.parent_pci_address = kernel.link_name(path + "/physfn");
    return;
  }
}

std::string driver_of(Kernel& kernel, const Device& device) {
  // Only soft-RoCE has this file. It has no driver link, or on old kernels its netdev's.
  if (kernel.exists(device.path + "/parent")) return "rxe";
  std::string bus_driver = kernel.link_name(device.path + "/device/driver");
  if (bus_driver.empty() && !device.pci_path.empty()) {
    bus_driver = kernel.link_name(device.pci_path + "/driver");
  }
  return bus_driver.empty() ? driver_by_device_name(device.name) : driver_behind(bus_driver);
}

std::vector<uint32_t> ports_of(Kernel& kernel, const Device& device) {
  std::set<uint32_t> ports;
  if (const auto entries = kernel.list(device.path + "/ports")) {
    for (const DirectoryEntry& entry : *entries) {
      const auto number = parse_decimal(entry.name);
      if (number && *number <= UINT32_MAX) ports.insert(static_cast<uint32_t>(*number));
    }
  }
  return {ports.begin(), ports.end()};
}

Device describe(Kernel& kernel, const std::string& name, const std::string& directory,
                uint64_t inode, bool included) {
  Device device;
  device.name = name;
  device.path = directory + "/" + name;
  device.inode = inode;
  device.included = included;
  device.bus_name = kernel.link_name(device.path + "/device");
  find_pci_function(kernel, device);
  device.driver = driver_of(kernel, device);
  if (included) device.ports = ports_of(kernel, device);
  return device;
}

DebugfsState state_of_debugfs(Kernel& kernel, const std::string& path) {
  if (kernel.file_system_magic(path) == uint64_t{DEBUGFS_MAGIC}) {
    return kernel.exists(path + "/.") ? DebugfsState::kMounted : DebugfsState::kNotPermitted;
  }
  // Bind mounts of single drivers' directories make a usable tree too.
  const auto entries = kernel.list(path);
  if (entries) return entries->empty() ? DebugfsState::kNotMounted : DebugfsState::kMounted;
  const int code = entries.error().code;
  return code == EACCES || code == EPERM ? DebugfsState::kNotPermitted : DebugfsState::kNotMounted;
}

bool same(const Host& a, const Host& b) {
  return a.listing_error == b.listing_error && a.devices == b.devices && a.debugfs == b.debugfs &&
         a.debug_roots == b.debug_roots;
}

}  // namespace

std::string usual_debugfs_path(const std::string& sysfs) { return sysfs + "/kernel/debug"; }

Surveyor::Surveyor(Kernel& kernel, Paths paths, Filter includes,
                   std::vector<std::string> debug_roots)
    : kernel_(std::make_unique<WatchedKernel>(kernel)),
      paths_(std::move(paths)),
      includes_(std::move(includes)),
      debug_roots_(std::move(debug_roots)) {}

std::shared_ptr<const Host> Surveyor::survey() {
  Host host = list_sysfs();
  if (!debug_roots_.empty()) find_debug_roots(host);
  if (const auto whole = kernel_->end_breakdown(); !whole) {
    if (last_) return last_;
    host.devices.clear();
    host.listing_error = failure_in(paths_.sysfs, whole.error()).value();
  }
  if (!last_ || !same(*last_, host)) last_ = std::make_shared<const Host>(std::move(host));
  return last_;
}

std::shared_ptr<const Host> Surveyor::survey_sysfs() {
  Host host = list_sysfs();
  host.debugfs = DebugfsState::kMounted;
  for (const std::string& name : debug_roots_) {
    host.debug_roots.push_back({name, paths_.debugfs + "/" + name, ETIMEDOUT, {}});
  }
  return std::make_shared<const Host>(std::move(host));
}

Host Surveyor::list_sysfs() {
  Host host;
  host.paths = paths_;
  find_devices(host);
  return host;
}

void Surveyor::find_devices(Host& host) {
  const std::string directory = paths_.sysfs + "/class/infiniband";
  const auto entries = kernel_->list(directory);
  if (!entries) {
    // The directory is missing until the RDMA core is loaded.
    if (entries.error().code == ENOENT) {
      known_.clear();
    } else {
      host.listing_error = failure_in(directory, entries.error()).value();
    }
    return;
  }
  std::map<std::string, Known> found;
  for (const DirectoryEntry& entry : *entries) {
    // One stat of ports/ tells a new registration, and ports that came after the device.
    const std::string path = (directory + "/").append(entry.name);
    auto status = kernel_->status(path + "/ports");
    if (!status) status = kernel_->status(path);
    if (status ? !status->is_directory
               : status.error().code == ENOENT || status.error().code == ELOOP)
      continue;
    // A device that cannot be looked at is still there, and its collectors will say what is wrong.
    const FileStatus stamp = status.value_or(FileStatus{.inode = entry.inode});
    auto node = known_.extract(entry.name);
    Known known = node ? std::move(node.mapped()) : Known{};
    const bool portless = known.device && known.device->included && known.device->ports.empty();
    if (!known.device || known.stamp != stamp || portless) {
      Device device = describe(*kernel_, entry.name, directory, stamp.inode, includes_(entry.name));
      if (!known.device || *known.device != device) {
        known.device = std::make_shared<const Device>(std::move(device));
      }
      known.stamp = stamp;
    }
    host.devices.push_back(known.device);
    found.emplace_hint(found.end(), entry.name, std::move(known));
  }
  known_ = std::move(found);
}

void Surveyor::find_debug_roots(Host& host) const {
  host.debugfs = state_of_debugfs(*kernel_, paths_.debugfs);
  if (host.debugfs != DebugfsState::kMounted) return;
  for (const std::string& name : debug_roots_) {
    DebugRoot root{name, paths_.debugfs + "/" + name, 0, {}};
    if (const auto entries = kernel_->list(root.path)) {
      for (const DirectoryEntry& entry : *entries) {
        if (entry.kind != EntryKind::kDirectory) continue;
        root.directories.push_back({entry.name, entry.inode});
      }
    } else {
      root.error = entries.error().code;
    }
    if (root.error != ENOENT) host.debug_roots.push_back(std::move(root));
  }
}

}  // namespace hca
