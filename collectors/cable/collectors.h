#pragma once

#include "collectors/core/collector.h"

namespace hca {

Collector transceivers_collector();
Collector neighbors_collector();

// Sends two subnet management queries one hop out of a port, or one if that is not answered, and
// gives the labels of rdma_port_peer_info.
Result<Labels> ask_peer(Kernel& kernel, const std::string& device, uint32_t port, uint32_t lid);

}  // namespace hca
