#pragma once

#include "collectors/core/driver.h"

namespace hca::qedr {

inline const Driver kDriver{.name = "qedr",
                            .bus_drivers = "qede",
                            .device_names = "qedr*",
                            .modules = "qedr",
                            .pci_ids = "1077:16[345]? 1077:8070",
                            .virtual_ids = "1664 8090"};

}  // namespace hca::qedr
