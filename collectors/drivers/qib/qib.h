#pragma once

#include "collectors/core/driver.h"

namespace hca::qib {

inline const Driver kDriver{
    .name = "qib",
    .bus_drivers = "ib_qib",
    .device_names = "qib*",
    .modules = "ib_qib",
    .pci_ids = "1fc1:0010 1077:7220 1077:7322",
    .cards_share_system_guid = true,
    .has_standard_counters = true,
    .false_files = "port_xmit_wait *_switch_relay_errors *_constraint_errors",
    .port_counters = HasCounters::kAlways};

}  // namespace hca::qib
