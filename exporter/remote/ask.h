#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "base/settings.h"
#include "exporter/remote/named_host.h"
#include "exporter/remote/reply.h"

namespace hca::remote {

// The remote.* settings, with the files that they name read or tried.
struct Access {
  Duration timeout{};
  bool uses_tls = false;
  std::string ca_file{}, cert_file{}, key_file{}, username{}, password{}, proxy{};
  std::map<std::string, std::string> addresses{};  // by name, in lower case
};

Result<Access> access_from(const Settings& settings);

// Asks many daemons at once, and passes over recordings. `path` is called as each request starts,
// and `take` once for each host, with its place in `hosts`. It fails only if libcurl does.
Result<void> ask_hosts(std::span<const NamedHost> hosts, const Access& access,
                       const std::function<std::string()>& path,
                       const std::function<void(size_t, const Reply&)>& take);

}  // namespace hca::remote
