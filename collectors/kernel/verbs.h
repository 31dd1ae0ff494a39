#pragma once

#include <cstdint>
#include <string>

#include "collectors/kernel/rdma_netlink.h"

namespace hca {

// The most objects of each type that a device allows, from libibverbs. `index` is its netlink
// index. The context is closed before this returns, since an open one blocks the driver's removal.
Result<ObjectCounts> query_limits(const std::string& device, uint32_t index);

}  // namespace hca
