#pragma once

#include <string>

#include "collectors/core/host.h"
#include "collectors/kernel/kernel.h"

namespace hca {

// The driver, bus device, ports and role of the RDMA device or network interface at `path`. It
// reaches no firmware. Unless `included`, it only follows links, which can miss a role.
Device identify(Kernel& kernel, const DriverTable& drivers, const std::string& path,
                bool included = true);

}  // namespace hca
