#include "collectors/kernel/surveyor.h"

#include <fnmatch.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"
#include "collectors/kernel/drivers.h"

namespace hca {
namespace {

bool is_mount_of(const std::string& path, long magic) {
  struct statfs status {};
  return ::statfs(path.c_str(), &status) == 0 && status.f_type == magic;
}

// A sub-function's parent is not the PCI function itself, so walk up until one is found.
void find_pci_function(Device& device) {
  for (std::string path = resolved(device.path + "/device"); !path.empty();
       path.resize(path.rfind('/'))) {
    const std::string name = path.substr(path.rfind('/') + 1);
    if (::fnmatch("[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]", name.c_str(), 0) != 0) {
      continue;
    }
    device.pci_path = path;
    device.pci_address = name;
    device.parent_pci_address = link_name(path + "/physfn");
    return;
  }
}

std::string driver_of(const Device& device) {
  // Only soft-RoCE has this file. It has no driver link, or on old kernels its netdev's.
  if (exists(device.path + "/parent")) return "rxe";
  std::string bus_driver = link_name(device.path + "/device/driver");
  if (bus_driver.empty() && !device.pci_path.empty()) {
    bus_driver = link_name(device.pci_path + "/driver");
  }
  return bus_driver.empty() ? driver_by_device_name(device.name) : driver_behind(bus_driver);
}

std::vector<uint32_t> ports_of(const Device& device) {
  std::set<uint32_t> ports;
  if (const auto entries = list_directory(device.path + "/ports")) {
    for (const DirectoryEntry& entry : *entries) {
      const auto number = parse_decimal(entry.name);
      if (number && *number <= UINT32_MAX) ports.insert(static_cast<uint32_t>(*number));
    }
  }
  return {ports.begin(), ports.end()};
}

Device describe(const std::string& name, const std::string& directory, uint64_t inode,
                bool included) {
  Device device;
  device.name = name;
  device.path = directory + "/" + name;
  device.inode = inode;
  device.included = included;
  device.bus_name = link_name(device.path + "/device");
  find_pci_function(device);
  device.driver = driver_of(device);
  if (included) device.ports = ports_of(device);
  return device;
}

DebugfsState state_of_debugfs(const std::string& path) {
  if (is_mount_of(path, DEBUGFS_MAGIC)) {
    return exists(path + "/.") ? DebugfsState::kMounted : DebugfsState::kNotPermitted;
  }
  // Bind mounts of single drivers' directories make a usable tree too.
  const auto entries = list_directory(path);
  if (entries) return entries->empty() ? DebugfsState::kNotMounted : DebugfsState::kMounted;
  const int code = entries.error().code;
  return code == EACCES || code == EPERM ? DebugfsState::kNotPermitted : DebugfsState::kNotMounted;
}

bool same(const Host& a, const Host& b) {
  return a.live == b.live && a.listing_error == b.listing_error && a.devices == b.devices &&
         a.debugfs == b.debugfs && a.debug_roots == b.debug_roots;
}

}  // namespace

std::string usual_debugfs_path(const std::string& sysfs) { return sysfs + "/kernel/debug"; }

Surveyor::Surveyor(Paths paths, Filter includes, std::vector<std::string> debug_roots)
    : paths_(std::move(paths)),
      includes_(std::move(includes)),
      debug_roots_(std::move(debug_roots)) {}

std::shared_ptr<const Host> Surveyor::survey() {
  const ShortageWatch shortage;
  Host host = list_sysfs();
  if (!debug_roots_.empty()) find_debug_roots(host);
  if (const auto whole = shortage.check(); !whole) {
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
  host.live = is_mount_of(paths_.sysfs, SYSFS_MAGIC);
  find_devices(host);
  return host;
}

void Surveyor::find_devices(Host& host) {
  const std::string directory = paths_.sysfs + "/class/infiniband";
  const auto handle = open_directory(directory);
  const auto entries = handle.and_then([](const Fd& fd) { return list_directory(".", fd.get()); });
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
    struct stat status {};
    if (::fstatat(handle->get(), (entry.name + "/ports").c_str(), &status, 0) != 0 &&
        ::fstatat(handle->get(), entry.name.c_str(), &status, 0) != 0) {
      if (errno == ENOENT || errno == ELOOP) continue;
      status.st_ino = entry.inode;  // it is there, and its collectors will say what is in the way
    } else if (!S_ISDIR(status.st_mode)) {
      continue;
    }
    const Stamp stamp{status.st_ino, status.st_nlink, static_cast<uint64_t>(status.st_mtim.tv_sec),
                      static_cast<uint64_t>(status.st_mtim.tv_nsec)};
    auto node = known_.extract(entry.name);
    Known known = node ? std::move(node.mapped()) : Known{};
    const bool portless = known.device && known.device->included && known.device->ports.empty();
    if (!known.device || known.stamp != stamp || portless) {
      Device device = describe(entry.name, directory, status.st_ino, includes_(entry.name));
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
  host.debugfs = state_of_debugfs(paths_.debugfs);
  if (host.debugfs != DebugfsState::kMounted) return;
  for (const std::string& name : debug_roots_) {
    DebugRoot root{name, paths_.debugfs + "/" + name, 0, {}};
    if (const auto entries = list_directory(root.path)) {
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
