#pragma once

#include <map>
#include <string>

#include "base/settings.h"

namespace hca::remote {

// The remote.* settings, with the files that they name read or tried.
struct Access {
  Duration timeout{};
  bool uses_tls = false;
  std::string ca_file{}, cert_file{}, key_file{}, username{}, password{}, proxy{};
  std::map<std::string, std::string> addresses{};  // by name, in lower case
};

Result<Access> access_from(const Settings& settings);

}  // namespace hca::remote
