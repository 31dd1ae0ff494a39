#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "exporter/remote/summary.h"

namespace hca::remote {

using LikeHosts = std::vector<HostSummary*>;

// How many cards there are of each model.
using Cards = std::map<std::string_view, size_t>;

Cards cards_of(const HostSummary& host);

// Hosts with the same cards are like, and so is one that seems to be one of them with a few cards
// lost or swapped. Those that show no card are left out.
std::vector<LikeHosts> sort_into_like_hosts(std::span<HostSummary> hosts);

// "gpu07" or "12 like hosts".
std::string others_text(const LikeHosts& others);

}  // namespace hca::remote
