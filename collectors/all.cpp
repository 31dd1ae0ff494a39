#include "collectors/all.h"

#include "collectors/hfi1/hfi1_collectors.h"
#include "collectors/hns/stats.h"
#include "collectors/mlx4/diag.h"
#include "collectors/mlx5/mlx5_collectors.h"
#include "collectors/rdma/host_identity.h"
#include "collectors/rdma/link_collectors.h"
#include "collectors/rdma/pcie.h"
#include "collectors/rdma/rdma_collectors.h"
#include "collectors/rdma/temperature.h"

namespace hca {

std::vector<Collector> all_collectors() {
  return {
      // Every adapter.
      device_collector(),
      ports_collector(),
      counters_collector(),
      planes_collector(),
      hfi1::counters_collector(),
      // Use and surroundings.
      host_collector(),
      pcie_collector(),
      resources_collector(),
      temperature_collector(),
      ethernet_collector(),
      workloads_collector(),
      // Cables, paths and neighbors.
      gpus_collector(),
      addresses_collector(),
      devlink_collector(),
      bit_errors_collector(),
      transceivers_collector(),
      neighbors_collector(),
      kernel_log_collector(),
      // Driver debug files.
      hfi1::opcodes_collector(),
      hfi1::contexts_collector(),
      hfi1::driver_collector(),
      hfi1::cable_collector(),
      hfi1::fault_collector(),
      hfi1::qps_collector(),
      hfi1::sdma_collector(),
      mlx5::commands_collector(),
      mlx5::resources_collector(),
      mlx5::objects_collector(),
      mlx4::diag_collector(),
      hns::stats_collector(),
  };
}

}  // namespace hca
