#pragma once

#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// Explains each adapter that has no RDMA device: it lacks a driver, or is of a kind that we do not
// cover. It reads a short file, from kernel memory, for each PCI function, so call it seldom.
std::vector<Problem> unseen_cards(const Reading& reading);

}  // namespace hca
