#pragma once

#include "collectors/core/driver.h"
#include "collectors/discovery/netdev.h"
#include "model/families/port_counters.h"

namespace hca::mlx4 {

Collector diag_collector();
ResetControl diag_reset();  // of all of diag_counters/

inline bool counts_only_traffic(Kernel& kernel, const Device& device, uint32_t port) {
  return device.role == Role::kVirtual || link_layer_of(kernel, device, port) == "Ethernet";
}

// `sq` is the requester, which receives NAKs, and `rq` the responder, which sends them.
inline const Driver kDriver{
    .name = "mlx4",
    .bus_drivers = "mlx4_core",
    .device_names = "mlx4_*",
    .modules = "mlx4_ib",
    .pci_ids = "15b3:100? 15b3:1010 15b3:6[37]??",
    .virtual_ids = "100[24]",
    .has_standard_counters = true,
    .counts_only_traffic = counts_only_traffic,
    .port_counters = HasCounters::kAlways,
    .fails_as_zero = true,
    .common_names = {{&family::kPortAckTimeouts, "sq_num_to"},
                     {&family::kPortSequenceNaks, "sq_num_oos"},
                     {&family::kPortOutOfSequence, "rq_num_oos"},
                     {&family::kPortDuplicateRequests, "rq_num_dup"},
                     {&family::kPortRnrNaks, "sq_num_rnr"},
                     {&family::kPortOutOfBuffer, "rq_num_rnr"},
                     {&family::kPortRetriesExceeded, "sq_num_tree + sq_num_rree"}},
    .collectors = {diag_collector},
    .resets = {diag_reset}};

}  // namespace hca::mlx4
