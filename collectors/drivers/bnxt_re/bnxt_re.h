#pragma once

#include "collectors/core/driver.h"
#include "model/families/ethernet.h"
#include "model/families/port_counters.h"

namespace hca::bnxt_re {

// Four error files in counters/ hold the low bits of the *_roce_* counters, two of them under
// another's name, and the rest stay 0. Later kernels renamed many counters to mlx5's names.
inline const Driver kDriver{
    .name = "bnxt_re",
    .bus_drivers = "bnxt_en",
    .device_names = "bnxt_re*",
    .modules = "bnxt_en bnxt_re",
    .pci_ids = "14e4:1614 14e4:16d[6-9] 14e4:16e[23] 14e4:17[56]? 14e4:18[01]?",
    .virtual_ids = "160[6-9] 16bd 16c[1-5b] 16d[3c] 16e[156] 180[6-9] 181[9b] d800",
    .has_standard_counters = true,
    .false_files = "*_error *_errors *_discards link_* VL15_dropped port_xmit_wait multicast_*",
    .port_counters = HasCounters::kAlways,
    .unwritten_if_virtual = "?x_*_req ?x_read_resp rx_roce_good_* rx_out_of_buffer",
    .common_names = {{&family::kPortReceiveBytes, "rx_bytes"},
                     {&family::kPortTransmitBytes, "tx_bytes"},
                     {&family::kPortReceivePackets, "rx_pkts"},
                     {&family::kPortTransmitPackets, "tx_pkts"},
                     {&family::kPortUnicastReceivePackets, "rx_pkts"},
                     {&family::kPortUnicastTransmitPackets, "tx_pkts"},
                     {&family::kPortReceiveErrors, "rx_roce_errors"},
                     {&family::kPortTransmitErrors, "tx_roce_errors"},
                     {&family::kPortReceiveDiscards, "rx_roce_discards"},
                     {&family::kPortTransmitDiscards, "tx_roce_discards"},
                     {&family::kPortCnpSent, "tx_cnp_pkts | np_cnp_pkts | np_cnp_sent"},
                     {&family::kPortCnpReceived, "rx_cnp_pkts | rp_cnp_handled"},
                     {&family::kPortEcnMarkedPackets,
                      "rx_ecn_marked_pkts | np_ecn_marked_roce_packets"},
                     {&family::kPortAckTimeouts, "to_retransmits | local_ack_timeout_err"},
                     {&family::kPortSequenceNaks, "seq_err_naks_rcvd | packet_seq_err"},
                     {&family::kPortOutOfSequence, "oos_drop_count | out_of_sequence"},
                     {&family::kPortDuplicateRequests, "dup_req | duplicate_request"},
                     {&family::kPortRnrNaks, "rnr_naks_rcvd | rnr_nak_retry_err"},
                     {&family::kPortOutOfBuffer, "rx_out_of_buffer | out_of_buffer"},
                     {&family::kPortRetriesExceeded, "max_retry_exceeded"}},
    .statistics = {{"<d>_pfc_ena_frames_pri<p>", &family::kEthernetPauseFrames},
                   {"<d>_pause_frames", &family::kEthernetPauseFrames},
                   {"pfc_pri<p>_<d>_duration_us", &family::kEthernetPauseSeconds, kMicroseconds},
                   {"<d>_stat_discard", &family::kEthernetDiscards},
                   {"link_down_events", &family::kEthernetLinkDowned},
                   {"rx_fcs_err_frames", &family::kEthernetCrcErrors},
                   {"rx_fec_corrected_blocks", &family::kEthernetFecCorrections},
                   {"rx_fec_uncorrectable_blocks", &family::kEthernetFecFailures}}};

}  // namespace hca::bnxt_re
