#include "collectors/all.h"

#include "collectors/rdma/rdma_collectors.h"

namespace hca {

std::vector<Collector> all_collectors() {
  std::vector<Collector> all{device_collector(), ports_collector(), counters_collector()};
  for (const auto& more : {driver_collectors(), surroundings_collectors()}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace hca
