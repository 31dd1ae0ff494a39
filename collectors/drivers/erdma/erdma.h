#pragma once

#include "collectors/core/driver.h"
#include "model/families/port_counters.h"

namespace hca::erdma {

inline const Driver kDriver{
    .name = "erdma",
    .bus_drivers = "erdma",
    .device_names = "erdma*",
    .modules = "erdma",
    .pci_ids = "1ded:107f",
    .common_names = {{&family::kPortReceiveBytes, "rx_bytes_cnt"},
                     {&family::kPortTransmitBytes, "tx_bytes_cnt"},
                     {&family::kPortReceivePackets, "rx_packets_cnt"},
                     {&family::kPortTransmitPackets, "tx_packets_cnt"},
                     {&family::kPortReceiveDiscards,
                      "rx_disable_drop_cnt + rx_bps_limit_drop_cnt + rx_pps_limit_drop_cnt"},
                     {&family::kPortTransmitDiscards,
                      "tx_disable_drop_cnt + tx_bps_limit_drop_cnt + tx_pps_limit_drop_cnt"}},
    .header_bytes = 0};

}  // namespace hca::erdma
