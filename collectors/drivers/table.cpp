// One row for each driver. A counter gets a common name by what the driver's code counts, and on
// which side. NAKs that a requester only infers from read responses get none.
#include "collectors/drivers/table.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "collectors/core/host.h"
#include "collectors/port/ethernet_counters.h"
#include "model/families/ethernet.h"

namespace hca {
namespace {

constexpr double kMicroseconds = 1e6;

// The rows are not constexpr, because GCC 12 cannot make their lists so.

const Driver kMlx5{
    .name = "mlx5",
    .bus_drivers = "mlx5_core mlx5_core.sf",
    .device_names = "mlx5_*",
    .modules = "mlx5_ib",
    .pci_ids = "15b3:101[1-9a-f] 15b3:102? 15b3:2101 15b3:a2d?",
    .virtual_ids = "101[2468ace] a2d3",
    // The ConnectX-7 that manages the NVSwitches of an HGX B200 or B300 board.
    .management_boards = "MT_0000001121 NVD0000000079",
    .has_switchdev = true,
    .has_planes = true,
    .has_standard_counters = true,
    .port_counters = Presence::kAlways,
    .read_first = "*rx_write_requests",
    .common_names = {{"cnp_sent", "np_cnp_sent"},
                     {"cnp_received", "rp_cnp_handled + rp_cnp_ignored | rp_cnp_handled"},
                     {"ecn_marked_packets", "np_ecn_marked_roce_packets"},
                     {"ack_timeouts", "local_ack_timeout_err"},
                     {"sequence_naks", "packet_seq_err"},
                     {"out_of_sequence", "out_of_sequence"},
                     {"duplicate_requests", "duplicate_request"},
                     {"rnr_naks", "rnr_nak_retry_err"},
                     {"out_of_buffer", "out_of_buffer"},
                     {"retries_exceeded",
                      "req_transport_retries_exceeded + req_rnr_retries_exceeded"}},
    .statistics = {{"<d>_prio<p>_pause", &family::kEthernetPauseFrames},
                   {"<d>_global_pause", &family::kEthernetPauseFrames},
                   {"<d>_prio<p>_pause_duration", &family::kEthernetPauseSeconds, kMicroseconds},
                   {"<d>_global_pause_duration", &family::kEthernetPauseSeconds, kMicroseconds},
                   // A storm that goes on to become an error event has been a warning first.
                   {"tx_pause_storm_warning_events", &family::kEthernetPauseStorms},
                   {"<d>_discards_phy", &family::kEthernetDiscards},
                   {"link_down_events_phy", &family::kEthernetLinkDowned},
                   {"rx_crc_errors_phy", &family::kEthernetCrcErrors},
                   {"rx_corrected_bits_phy", &family::kEthernetFecCorrections},
                   {"rx_pcs_symbol_err_phy", &family::kEthernetFecFailures},
                   {"outbound_pci_stalled_rd_events", &family::kEthernetPcieStalls, 0, "read"},
                   {"outbound_pci_stalled_wr_events", &family::kEthernetPcieStalls, 0, "write"}},
    .absent_sensor_reads_zero = true,
    .ipoib_corrected_bits = "rx_corrected_bits_phy",
    .ipoib_fec_failures = "rx_pcs_symbol_err_phy",
    .log_events = {
        {"cable_error", "Port module event[error]"},
        {"cable_plugged", ", Cable plugged"},
        {"cable_unplugged", ", Cable unplugged"},
        {"cable_disabled", ", Cable disabled"},
        {"insufficient_power", "insufficient power on the PCIe slot"},
        {"high_temperature", "High temperature on sensors"},
        {"health_issue", "Health issue observed"},
        // Before Linux 5.16 the dump has no heading, and this is the line that names the issue.
        {"health_issue", " synd 0x*: "},
        {"health_compromised", "device's health compromised"},
        {"fatal_error", "Fatal error * detected"},
        {"recovery_succeeded", "health re*overy succe"},  // older kernels misspell it
        {"recovery_failed", "health recovery failed"},
        {"command_timeout", "timeout. Will cause a leak of a command"},
        {"command_failed", ") failed, status "}}};

// `sq` is the requester, which receives NAKs, and `rq` the responder, which sends them.
const Driver kMlx4{.name = "mlx4",
                   .bus_drivers = "mlx4_core",
                   .device_names = "mlx4_*",
                   .modules = "mlx4_ib",
                   .pci_ids = "15b3:100? 15b3:1010 15b3:6[37]??",
                   .virtual_ids = "100[24]",
                   .has_standard_counters = true,
                   .has_only_traffic_unless_physical_infiniband = true,
                   .port_counters = Presence::kAlways,
                   .fails_as_zero = true,
                   .common_names = {{"ack_timeouts", "sq_num_to"},
                                    {"sequence_naks", "sq_num_oos"},
                                    {"out_of_sequence", "rq_num_oos"},
                                    {"duplicate_requests", "rq_num_dup"},
                                    {"rnr_naks", "sq_num_rnr"},
                                    {"out_of_buffer", "rq_num_rnr"},
                                    {"retries_exceeded", "sq_num_tree + sq_num_rree"}}};

// Omni-Path counts 8-byte flits. RcSeqNak, despite its name, is the responder's count.
const Driver kHfi1{
    .name = "hfi1",
    .bus_drivers = "hfi1",
    .device_names = "hfi1_*",
    .modules = "hfi1",
    .pci_ids = "8086:24f[01]",
    .protocol = "opa",
    .has_standard_counters = true,
    .word_bytes = 8,
    .false_files = "symbol_error VL15_dropped port_xmit_wait *_switch_relay_errors unicast_*",
    .port_counters = Presence::kAlways,
    .has_own_collector = true,
    .common_names = {{"ack_timeouts", "RcTimeOut"},
                     {"sequence_naks", "SeqNak"},
                     {"out_of_sequence", "RcSeqNak"},
                     {"duplicate_requests", "RcDupRew"},
                     {"rnr_naks", "RnrNak"}},
    .temperature_file = "tempsense"};

const Driver kQib{.name = "qib",
                  .bus_drivers = "ib_qib",
                  .device_names = "qib*",
                  .modules = "ib_qib",
                  .pci_ids = "1fc1:0010 1077:7220 1077:7322",
                  .has_standard_counters = true,
                  .false_files = "port_xmit_wait *_switch_relay_errors *_constraint_errors",
                  .port_counters = Presence::kAlways};

const Driver kEfa{.name = "efa",
                  .bus_drivers = "efa",
                  .device_names = "efa*",
                  .modules = "efa",
                  .pci_ids = "1d0f:efa?",
                  .virtual_ids = "efa?",
                  .protocol = "efa",
                  .port_counters = Presence::kAlways,
                  .common_names = {{"receive_bytes", "rx_bytes"},
                                   {"transmit_bytes", "tx_bytes"},
                                   {"receive_packets", "rx_pkts"},
                                   {"transmit_packets", "tx_pkts"},
                                   {"receive_discards", "rx_drops"},
                                   {"ack_timeouts", "retrans_timeout_events"}}};

const Driver kIrdma{
    .name = "irdma",
    .bus_drivers = "ice i40e idpf iavf",
    .device_names = "irdma* i40iw*",
    .modules = "irdma",
    .pci_ids = "8086:159[1239ab] 8086:12d? 8086:145[2c] 8086:37c[ef] 8086:37d[0-3]",
    .virtual_ids = "145c 1889 37cd",
    .port_counters = Presence::kAlways,
    .common_names = {{"receive_bytes", "ip4InOctets + ip6InOctets"},
                     {"transmit_bytes", "ip4OutOctets + ip6OutOctets"},
                     {"receive_packets", "ip4InPkts + ip6InPkts"},
                     {"transmit_packets", "ip4OutPkts + ip6OutPkts"},
                     {"multicast_receive_packets", "ip4InMcastPkts + ip6InMcastPkts"},
                     {"multicast_transmit_packets", "ip4OutMcastPkts + ip6OutMcastPkts"},
                     {"receive_errors", "CRC errors"},
                     {"receive_discards", "ip4InDiscards + ip6InDiscards"},
                     {"cnp_sent", "cnpSent"},
                     {"cnp_received", "cnpHandled + cnpIgnored | cnpHandled"},
                     {"ecn_marked_packets", "RxECNMrkd"},
                     {"ack_timeouts", "RTO"},
                     {"sequence_naks", "Nak Sequence Error"},
                     {"out_of_sequence", "Rcvd Out of order packets"},
                     {"rnr_naks", "RNR received"},
                     {"out_of_buffer", "RNR sent"}},
    // Other drivers count the frames that end a pause together with those that start one.
    .statistics = {{"<d>_priority_<p>_xoff.nic", &family::kEthernetPauseFrames},
                   {"<d>_priority_<p>_xon.nic", &family::kEthernetPauseFrames},
                   {"link_xoff_<d>.nic", &family::kEthernetPauseFrames},
                   {"link_xon_<d>.nic", &family::kEthernetPauseFrames},
                   {"rx_dropped.nic", &family::kEthernetDiscards, 0, "receive"},
                   {"tx_dropped_link_down.nic", &family::kEthernetDiscards, 0, "transmit"},
                   {"rx_crc_errors.nic", &family::kEthernetCrcErrors}},
    .header_bytes = 0,
    .reads_modules_in_blocks = true};

// Four error files in counters/ hold the low bits of the *_roce_* counters, two of them under
// another's name, and the rest stay 0. Later kernels renamed many counters to mlx5's names.
const Driver kBnxtRe{
    .name = "bnxt_re",
    .bus_drivers = "bnxt_en",
    .device_names = "bnxt_re*",
    .modules = "bnxt_en bnxt_re",
    .pci_ids = "14e4:1614 14e4:16d[6-9] 14e4:16e[23] 14e4:17[56]? 14e4:18[01]?",
    .virtual_ids = "160[6-9] 16bd 16c[1-5b] 16d[3c] 16e[156] 180[6-9] 181[9b] d800",
    .has_standard_counters = true,
    .false_files = "*_error *_errors *_discards link_* VL15_dropped port_xmit_wait multicast_*",
    .port_counters = Presence::kAlways,
    .unwritten_if_virtual = "?x_*_req ?x_read_resp rx_roce_good_* rx_out_of_buffer",
    .common_names = {{"receive_bytes", "rx_bytes"},
                     {"transmit_bytes", "tx_bytes"},
                     {"receive_packets", "rx_pkts"},
                     {"transmit_packets", "tx_pkts"},
                     {"unicast_receive_packets", "rx_pkts"},
                     {"unicast_transmit_packets", "tx_pkts"},
                     {"receive_errors", "rx_roce_errors"},
                     {"transmit_errors", "tx_roce_errors"},
                     {"receive_discards", "rx_roce_discards"},
                     {"transmit_discards", "tx_roce_discards"},
                     {"cnp_sent", "tx_cnp_pkts | np_cnp_pkts | np_cnp_sent"},
                     {"cnp_received", "rx_cnp_pkts | rp_cnp_handled"},
                     {"ecn_marked_packets", "rx_ecn_marked_pkts | np_ecn_marked_roce_packets"},
                     {"ack_timeouts", "to_retransmits | local_ack_timeout_err"},
                     {"sequence_naks", "seq_err_naks_rcvd | packet_seq_err"},
                     {"out_of_sequence", "oos_drop_count | out_of_sequence"},
                     {"duplicate_requests", "dup_req | duplicate_request"},
                     {"rnr_naks", "rnr_naks_rcvd | rnr_nak_retry_err"},
                     {"out_of_buffer", "rx_out_of_buffer | out_of_buffer"},
                     {"retries_exceeded", "max_retry_exceeded"}},
    .statistics = {{"<d>_pfc_ena_frames_pri<p>", &family::kEthernetPauseFrames},
                   {"<d>_pause_frames", &family::kEthernetPauseFrames},
                   {"pfc_pri<p>_<d>_duration_us", &family::kEthernetPauseSeconds, kMicroseconds},
                   {"<d>_stat_discard", &family::kEthernetDiscards},
                   {"link_down_events", &family::kEthernetLinkDowned},
                   {"rx_fcs_err_frames", &family::kEthernetCrcErrors},
                   {"rx_fec_corrected_blocks", &family::kEthernetFecCorrections},
                   {"rx_fec_uncorrectable_blocks", &family::kEthernetFecFailures}}};

// Its pause times are left out: the driver does not say what unit they have.
const Driver kHns{.name = "hns",
                  .bus_drivers = "hns3 hns_roce hns_roce_hw_v2",
                  .device_names = "hns_*",
                  .modules = "hns3 hns_roce_hw_v2",
                  .pci_ids = "19e5:a22[2-68f]",
                  .virtual_ids = "a22[ef]",
                  .fails_as_zero = true,
                  .common_names = {{"receive_packets", "rx_pkt"},
                                   {"transmit_packets", "tx_pkt"},
                                   {"receive_errors", "rx_err_pkt"},
                                   {"transmit_errors", "tx_err_pkt"},
                                   {"cnp_sent", "tx_cnp_pkt"},
                                   {"cnp_received", "rx_cnp_pkt"}},
                  .statistics = {{"mac_<d>_pfc_pri<p>_pkt_num", &family::kEthernetPauseFrames},
                                 {"mac_<d>_mac_pause_num", &family::kEthernetPauseFrames},
                                 {"mac_rx_fcs_err_pkt_num", &family::kEthernetCrcErrors}}};

const Driver kErdma{
    .name = "erdma",
    .bus_drivers = "erdma",
    .device_names = "erdma*",
    .modules = "erdma",
    .pci_ids = "1ded:107f",
    .common_names = {{"receive_bytes", "rx_bytes_cnt"},
                     {"transmit_bytes", "tx_bytes_cnt"},
                     {"receive_packets", "rx_packets_cnt"},
                     {"transmit_packets", "tx_packets_cnt"},
                     {"receive_discards",
                      "rx_disable_drop_cnt + rx_bps_limit_drop_cnt + rx_pps_limit_drop_cnt"},
                     {"transmit_discards",
                      "tx_disable_drop_cnt + tx_bps_limit_drop_cnt + tx_pps_limit_drop_cnt"}},
    .header_bytes = 0};

const Driver kMana{
    .name = "mana",
    .bus_drivers = "mana",
    .device_names = "mana*",
    .modules = "mana_ib",
    .pci_ids = "1414:00b[9a] 1414:00c1",
    .virtual_ids = "00ba",
    .common_names = {{"receive_bytes", "rx_bytes"},
                     {"transmit_bytes", "tx_bytes"},
                     {"receive_packets", "rx_packets"},
                     {"transmit_packets", "tx_packets"},
                     {"cnp_sent", "sent_cnps"},
                     {"cnp_received", "received_cnps"},
                     {"ecn_marked_packets", "received_ecns"},
                     {"ack_timeouts", "requester_timeout"},
                     {"sequence_naks", "requester_oos_nak"},
                     {"out_of_sequence", "responder_oos"},
                     {"duplicate_requests", "responder_dup_request"},
                     {"rnr_naks", "requester_rnr_nak"},
                     {"out_of_buffer", "responder_rnr_nak"},
                     {"retries_exceeded",
                      "requester_retries_exceeded + requester_rnr_nak_retries_exceeded"}},
    .header_bytes = 0};

// The names come from firmware, misspelling included. resp_tx_* count NAKs that this port sent.
const Driver kIonic{
    .name = "ionic",
    .bus_drivers = "ionic",
    .device_names = "ionic*",
    .modules = "ionic_rdma",
    .pci_ids = "1dd8:100[23]",
    .virtual_ids = "1003",
    .fails_as_all_ones = true,
    .common_names = {{"receive_bytes", "rx_rdma_ucast_bytes + rx_rdma_mcast_bytes"},
                     {"transmit_bytes", "tx_rdma_ucast_bytes + tx_rdma_mcast_bytes"},
                     {"receive_packets", "rx_rdma_ucast_pkts + rx_rdma_mcast_pkts"},
                     {"transmit_packets", "tx_rdma_ucast_pkts + tx_rdma_mcast_pkts"},
                     {"unicast_receive_packets", "rx_rdma_ucast_pkts"},
                     {"unicast_transmit_packets", "tx_rdma_ucast_pkts"},
                     {"multicast_receive_packets", "rx_rdma_mcast_pkts"},
                     {"multicast_transmit_packets", "tx_rdma_mcast_pkts"},
                     {"cnp_sent", "tx_rdma_cnp_pkts"},
                     {"cnp_received", "rx_rdma_cnp_pkts"},
                     {"ecn_marked_packets", "rx_rdma_ecn_pkts"},
                     {"ack_timeouts", "tx_rdma_ack_timeout"},
                     {"sequence_naks", "req_rx_pkt_seq_err"},
                     {"out_of_sequence", "resp_rx_outouf_seq"},
                     {"duplicate_requests", "resp_rx_dup_request"},
                     {"rnr_naks", "req_rx_rnr_retry_err"},
                     {"out_of_buffer", "resp_rx_outof_buf"},
                     {"retries_exceeded", "req_tx_retry_excd_err"}},
    // It times each priority's pauses, but counts their frames only all together.
    .statistics = {
        {"frames_<d>_pause", &family::kEthernetPauseFrames},
        {.name = "frames_<d>_pripause", .family = &family::kEthernetPauseFrames, .priority = "any"},
        {"<d>_pripause_<p>_1us_count", &family::kEthernetPauseSeconds, kMicroseconds},
        {"rx_pause_1us_count", &family::kEthernetPauseSeconds, kMicroseconds, "receive"},
        {"frames_rx_dropped", &family::kEthernetDiscards, 0, "receive"},
        {"frames_rx_bad_fcs", &family::kEthernetCrcErrors}}};

// Of a card's functions, only the fifth carries the interfaces and the RDMA device.
const Driver kCxgb4{.name = "cxgb4",
                    .bus_drivers = "cxgb4",
                    .device_names = "cxgb4*",
                    .modules = "iw_cxgb4",
                    .pci_ids = "1425:[456]4??",
                    .port_counters = Presence::kNever,
                    .common_names = {{"receive_packets", "ip4InSegs + ip6InSegs"},
                                     {"transmit_packets", "ip4OutSegs + ip6OutSegs"}},
                    .header_bytes = 0};

const Driver kQedr{.name = "qedr",
                   .bus_drivers = "qede",
                   .device_names = "qedr*",
                   .modules = "qedr",
                   .pci_ids = "1077:16[345]? 1077:8070",
                   .virtual_ids = "1664 8090"};

// On old kernels `device` links to the network card. completer_retry_err is not only timeouts.
const Driver kRxe{
    .name = "rxe",
    .device_names = "rxe*",
    .marker_file = "parent",
    .is_software = true,
    .port_counters = Presence::kAlways,
    .common_names = {{"receive_bytes", "rcvd_bytes"},
                     {"transmit_bytes", "sent_bytes"},
                     {"receive_packets", "rcvd_pkts"},
                     {"transmit_packets", "sent_pkts"},
                     {"link_downed", "link_downed"},
                     {"transmit_errors", "send_err"},
                     {"sequence_naks", "rcvd_seq_err"},
                     {"out_of_sequence", "out_of_seq_request"},
                     {"duplicate_requests", "duplicate_request"},
                     {"rnr_naks", "rcvd_rnr_err"},
                     {"out_of_buffer", "send_rnr_err"},
                     {"retries_exceeded", "retry_exceeded_err + retry_rnr_exceeded_err"}},
    .header_bytes = 80};

const Driver kSiw{.name = "siw", .device_names = "siw*", .is_software = true, .header_bytes = 0};

const Driver kCxi{.name = "cxi", .pci_ids = "17db:0501 1590:0371", .uncovered = "HPE Slingshot"};

constexpr std::array kDrivers{&kMlx5,  &kMlx4, &kHfi1,  &kQib,   &kEfa,  &kIrdma, &kBnxtRe, &kHns,
                              &kErdma, &kMana, &kIonic, &kCxgb4, &kQedr, &kRxe,   &kSiw,    &kCxi};
const Driver kUnknown;

}  // namespace

std::span<const Driver* const> drivers() { return kDrivers; }

const Driver& driver_with(std::string_view Driver::*list, std::string_view word) {
  const auto* row = std::ranges::find_if(
      kDrivers, [&](const Driver* driver) { return is_listed(driver->*list, word); });
  return row == kDrivers.end() ? kUnknown : **row;
}

const Driver& Device::traits() const {
  const auto* row = std::ranges::find(kDrivers, driver, &Driver::name);
  return row == kDrivers.end() ? kUnknown : **row;
}

}  // namespace hca
