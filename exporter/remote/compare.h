#pragma once

#include <span>

#include "exporter/remote/like_hosts.h"

namespace hca::remote {

// Adds to each host's findings what sets it apart, and leaves out those that the policy ignores.
void compare_hosts(std::span<HostSummary> hosts, const Policy& policy);

// Its parts.
void find_odd_traits(const LikeHosts& like);
void find_odd_errors(const LikeHosts& like, const Policy& policy);
void find_swapped_rails(const LikeHosts& like);
void find_shared_switch(std::span<HostSummary> hosts);

}  // namespace hca::remote
