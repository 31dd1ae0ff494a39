#include "collectors/all.h"

#include "collectors/cable/collectors.h"
#include "collectors/counters/collectors.h"
#include "collectors/discovery/collectors.h"
#include "collectors/discovery/own_cards.h"
#include "collectors/drivers/hfi1/hfi1_collectors.h"
#include "collectors/drivers/hns/stats.h"
#include "collectors/drivers/mlx4/diag.h"
#include "collectors/drivers/mlx5/mlx5_collectors.h"
#include "collectors/host/collectors.h"
#include "collectors/host/temperature.h"
#include "collectors/pcie/collectors.h"
#include "collectors/pcie/pcie.h"
#include "collectors/port/collectors.h"
#include "collectors/workload/collectors.h"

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
      mlx5::phy_collector(),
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
