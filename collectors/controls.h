#pragma once

#include <vector>

#include "collectors/control/control.h"

namespace hca {

struct Controls {
  std::vector<FaultControl> faults;
  std::vector<ResetControl> resets;
};

Controls all_controls();

}  // namespace hca
