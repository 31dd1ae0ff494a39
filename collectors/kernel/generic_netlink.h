#pragma once

#include <cstdint>
#include <functional>

#include "collectors/kernel/netlink.h"

namespace hca {

// The number that this kernel gives a generic netlink family. ENOENT if it has none of that name.
Result<uint16_t> generic_family(Kernel& kernel, const char* name);

NetlinkRequest generic_request(uint16_t family, uint8_t command,
                               NetlinkRequest::Kind kind = NetlinkRequest::Kind::kSingle);

// Passes the attributes of each message of the reply to `take`.
Result<void> generic_exchange(Kernel& kernel, const nlmsghdr& request,
                              const std::function<void(const NetlinkAttributes&)>& take);

}  // namespace hca
