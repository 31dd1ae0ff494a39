#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace hca::remote {

// One of the hosts on the command line.
struct NamedHost {
  std::string name;   // as it was named, with any scheme, port and path
  std::string node;   // without those, as a scheduler knows it
  std::string url{};  // what comes before /api; empty for a recording, whose path is `node`

  [[nodiscard]] bool is_recording() const { return url.empty(); }
};

// Each operand is the path of a recording if it has a slash or ends in .json, or else a list of
// [SCHEME://]NAMES[:PORT][/PATH]. A scheme holds for the names after it, and a port for those
// before it, so that both can be put around a list from Slurm. No host is returned twice.
Result<std::vector<NamedHost>> parse_hosts(const std::vector<std::string>& operands, bool uses_tls);

}  // namespace hca::remote
