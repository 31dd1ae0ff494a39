#pragma once

#include "collectors/core/driver.h"
#include "model/families/port_counters.h"

namespace hca::cxgb4 {

// Of a card's functions, only the fifth carries the interfaces and the RDMA device.
inline const Driver kDriver{
    .name = "cxgb4",
    .bus_drivers = "cxgb4",
    .device_names = "cxgb4*",
    .modules = "iw_cxgb4",
    .pci_ids = "1425:[456]4??",
    .port_counters = HasCounters::kNever,
    .common_names = {{&family::kPortReceivePackets, "ip4InSegs + ip6InSegs"},
                     {&family::kPortTransmitPackets, "ip4OutSegs + ip6OutSegs"}},
    .header_bytes = 0};

}  // namespace hca::cxgb4
