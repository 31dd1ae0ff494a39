#pragma once

#include "collectors/core/driver.h"

namespace hca::cxi {

inline const Driver kDriver{
    .name = "cxi", .pci_ids = "17db:0501 1590:0371", .uncovered = "HPE Slingshot"};

}  // namespace hca::cxi
