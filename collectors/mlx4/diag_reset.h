#pragma once

#include "collectors/core/control.h"

namespace hca::mlx4 {

// Clears all of diag_counters/.
ResetControl diag_reset();

}  // namespace hca::mlx4
