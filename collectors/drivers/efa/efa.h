#pragma once

#include "collectors/core/driver.h"
#include "model/families/port_counters.h"

namespace hca::efa {

inline const Driver kDriver{
    .name = "efa",
    .bus_drivers = "efa",
    .device_names = "efa*",
    .modules = "efa",
    .pci_ids = "1d0f:efa?",
    .virtual_ids = "efa?",
    .protocol = "efa",
    .port_counters = HasCounters::kAlways,
    .common_names = {{&family::kPortReceiveBytes, "rx_bytes"},
                     {&family::kPortTransmitBytes, "tx_bytes"},
                     {&family::kPortReceivePackets, "rx_pkts"},
                     {&family::kPortTransmitPackets, "tx_pkts"},
                     {&family::kPortReceiveDiscards, "rx_drops"},
                     {&family::kPortAckTimeouts, "retrans_timeout_events"}}};

}  // namespace hca::efa
