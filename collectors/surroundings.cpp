#include "collectors/all.h"
#include "collectors/rdma/ethernet.h"
#include "collectors/rdma/pcie.h"
#include "collectors/rdma/resources.h"
#include "collectors/rdma/temperature.h"
#include "collectors/rdma/workloads.h"

namespace hca {

std::vector<Collector> surroundings_collectors() {
  return {pcie_collector(), resources_collector(), temperature_collector(), ethernet_collector(),
          workloads_collector()};
}

}  // namespace hca
