#pragma once

#include "collectors/core/driver.h"
#include "model/families/port_counters.h"

namespace hca::mana {

inline const Driver kDriver{
    .name = "mana",
    .bus_drivers = "mana",
    .device_names = "mana*",
    .modules = "mana_ib",
    .pci_ids = "1414:00b[9a] 1414:00c1",
    .virtual_ids = "00ba",
    .common_names = {{&family::kPortReceiveBytes, "rx_bytes"},
                     {&family::kPortTransmitBytes, "tx_bytes"},
                     {&family::kPortReceivePackets, "rx_packets"},
                     {&family::kPortTransmitPackets, "tx_packets"},
                     {&family::kPortCnpSent, "sent_cnps"},
                     {&family::kPortCnpReceived, "received_cnps"},
                     {&family::kPortEcnMarkedPackets, "received_ecns"},
                     {&family::kPortAckTimeouts, "requester_timeout"},
                     {&family::kPortSequenceNaks, "requester_oos_nak"},
                     {&family::kPortOutOfSequence, "responder_oos"},
                     {&family::kPortDuplicateRequests, "responder_dup_request"},
                     {&family::kPortRnrNaks, "requester_rnr_nak"},
                     {&family::kPortOutOfBuffer, "responder_rnr_nak"},
                     {&family::kPortRetriesExceeded,
                      "requester_retries_exceeded + requester_rnr_nak_retries_exceeded"}},
    .header_bytes = 0};

}  // namespace hca::mana
