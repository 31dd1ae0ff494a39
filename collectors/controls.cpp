#include "collectors/controls.h"

#include "collectors/counters/port_reset.h"
#include "collectors/drivers/hfi1/fault_control.h"
#include "collectors/drivers/mlx4/diag_reset.h"
#include "collectors/drivers/mlx5/commands_reset.h"

namespace hca {

Controls all_controls() {
  return {.faults = {hfi1::fault_control()},
          .resets = {mlx5::commands_reset(), mlx4::diag_reset(), port_errors_reset(),
                     port_wait_reset(), port_all_reset()}};
}

}  // namespace hca
