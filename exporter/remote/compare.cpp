#include "exporter/remote/compare.h"

namespace hca::remote {
namespace {

void drop_ignored(std::span<HostSummary> hosts, const Policy& policy) {
  for (HostSummary& host : hosts) {
    std::erase_if(host.findings, [&](const HostFinding& finding) {
      return policy.ignores(finding.check, finding.device, finding.port);
    });
  }
}

}  // namespace

void compare_hosts(std::span<HostSummary> hosts, const Policy& policy) {
  for (const LikeHosts& like : sort_into_like_hosts(hosts)) {
    find_odd_traits(like);
    find_odd_errors(like, policy);
    find_swapped_rails(like);
  }
  // A fault that is ignored must not point to a switch.
  drop_ignored(hosts, policy);
  if (!policy.ignores("shared_switch", "", "")) find_shared_switch(hosts);
}

}  // namespace hca::remote
