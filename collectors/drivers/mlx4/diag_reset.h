#pragma once

#include "collectors/control/control.h"

namespace hca::mlx4 {

// Clears all of diag_counters/.
ResetControl diag_reset();

}  // namespace hca::mlx4
