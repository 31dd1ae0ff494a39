#include "collectors/discovery/stub_device.h"

#include <linux/magic.h>

#include "collectors/kernel/kernel.h"

namespace hca {
namespace {

constexpr const char* kFix = "run in the host's network namespace, with the host's /sys";

}  // namespace

std::optional<Problem> stub_hazard(const Reading& reading, const Device& device) {
  Kernel& kernel = reading.kernel;
  const Paths& paths = reading.host.paths;
  // A stub's ports have neither directory.
  for (const uint32_t port : device.ports) {
    const std::string path = device.port_path(port);
    if (kernel.exists(path + "/counters") || kernel.exists(path + "/hw_counters"))
      return std::nullopt;
  }
  // Nor have some real ports, so there the mount must be known to be harmless: either no kernel
  // is behind it, or we are in the first network namespace, the only one that has this setting.
  if (device.traits().port_counters == HasCounters::kNever &&
      (kernel.file_system_magic(paths.sysfs).value_or(SYSFS_MAGIC) != SYSFS_MAGIC ||
       kernel.exists(paths.procfs + "/sys/net/core/netdev_max_backlog"))) {
    return std::nullopt;
  }
  return Problem{Reason::kNotApplicable, device.path + "/hw_counters",
                 "left unread: this looks like a container's view of the device, where reading it "
                 "can crash the kernel",
                 kFix};
}

std::optional<Problem> missing_counters(const Device& device) {
  if (device.ports.empty() || device.traits().port_counters != HasCounters::kAlways) {
    return std::nullopt;
  }
  return Problem{Reason::kNotApplicable, device.path,
                 "it shows no counters: this looks like a container's view of the device", kFix};
}

}  // namespace hca
