#pragma once

#include "collectors/core/driver.h"
#include "model/families/ethernet.h"
#include "model/families/port_counters.h"

namespace hca::ionic {

// The names come from firmware, misspelling included. resp_tx_* count NAKs that this port sent.
inline const Driver kDriver{
    .name = "ionic",
    .bus_drivers = "ionic",
    .device_names = "ionic*",
    .modules = "ionic_rdma",
    .pci_ids = "1dd8:100[23]",
    .virtual_ids = "1003",
    .unreadable = UINT64_MAX,
    .common_names = {{&family::kPortReceiveBytes, "rx_rdma_ucast_bytes + rx_rdma_mcast_bytes"},
                     {&family::kPortTransmitBytes, "tx_rdma_ucast_bytes + tx_rdma_mcast_bytes"},
                     {&family::kPortReceivePackets, "rx_rdma_ucast_pkts + rx_rdma_mcast_pkts"},
                     {&family::kPortTransmitPackets, "tx_rdma_ucast_pkts + tx_rdma_mcast_pkts"},
                     {&family::kPortUnicastReceivePackets, "rx_rdma_ucast_pkts"},
                     {&family::kPortUnicastTransmitPackets, "tx_rdma_ucast_pkts"},
                     {&family::kPortMulticastReceivePackets, "rx_rdma_mcast_pkts"},
                     {&family::kPortMulticastTransmitPackets, "tx_rdma_mcast_pkts"},
                     {&family::kPortCnpSent, "tx_rdma_cnp_pkts"},
                     {&family::kPortCnpReceived, "rx_rdma_cnp_pkts"},
                     {&family::kPortEcnMarkedPackets, "rx_rdma_ecn_pkts"},
                     {&family::kPortAckTimeouts, "tx_rdma_ack_timeout"},
                     {&family::kPortSequenceNaks, "req_rx_pkt_seq_err"},
                     {&family::kPortOutOfSequence, "resp_rx_outouf_seq"},
                     {&family::kPortDuplicateRequests, "resp_rx_dup_request"},
                     {&family::kPortRnrNaks, "req_rx_rnr_retry_err"},
                     {&family::kPortOutOfBuffer, "resp_rx_outof_buf"},
                     {&family::kPortRetriesExceeded, "req_tx_retry_excd_err"}},
    // It times each priority's pauses, but counts their frames only all together.
    .statistics = {
        {"frames_<d>_pause", &family::kEthernetPauseFrames},
        {.name = "frames_<d>_pripause", .family = &family::kEthernetPauseFrames, .priority = "any"},
        {"<d>_pripause_<p>_1us_count", &family::kEthernetPauseSeconds, kMicroseconds},
        {"rx_pause_1us_count", &family::kEthernetPauseSeconds, kMicroseconds, "receive"},
        {"frames_rx_dropped", &family::kEthernetDiscards, 0, "receive"},
        {"frames_rx_bad_fcs", &family::kEthernetCrcErrors}}};

}  // namespace hca::ionic
