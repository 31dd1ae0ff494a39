#pragma once

#include "collectors/control/control.h"

namespace hca::mlx5 {

// Clears the statistics of one firmware command, or of all.
ResetControl commands_reset();

}  // namespace hca::mlx5
