#pragma once

#include <functional>
#include <span>

#include "exporter/remote/access.h"
#include "exporter/remote/named_host.h"
#include "exporter/remote/reply.h"

namespace hca::remote {

// Asks many daemons at once, and passes over recordings. `path` is called as each request starts,
// and `take` once for each host, with its place in `hosts`. It fails only if libcurl does.
Result<void> ask_hosts(std::span<const NamedHost> hosts, const Access& access,
                       const std::function<std::string()>& path,
                       const std::function<void(size_t, const Reply&)>& take);

}  // namespace hca::remote
