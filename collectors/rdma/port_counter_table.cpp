#include "collectors/rdma/port_counter_table.h"

#include <array>

namespace hca {
namespace {

constexpr Family counter(std::string_view name, std::string_view help) {
  return {name, Type::kCounter, "device port", help};
}

constexpr auto kPortCounters = std::to_array<PortCounter>({
    {.family = counter("rdma_port_receive_bytes_total", "Bytes received."),
     .file = "port_rcv_data",
     .bits = 32,
     .wide_file = "port_rcv_data_64",
     .hw_names = "rx_bytes | ip4InOctets + ip6InOctets | rx_bytes_cnt | "
                 "rx_rdma_ucast_bytes + rx_rdma_mcast_bytes | rcvd_bytes",
     .in_words = true},
    {.family = counter("rdma_port_transmit_bytes_total", "Bytes sent."),
     .file = "port_xmit_data",
     .bits = 32,
     .wide_file = "port_xmit_data_64",
     .hw_names = "tx_bytes | ip4OutOctets + ip6OutOctets | tx_bytes_cnt | "
                 "tx_rdma_ucast_bytes + tx_rdma_mcast_bytes | sent_bytes",
     .in_words = true},
    {.family = counter("rdma_port_receive_packets_total", "Packets received."),
     .file = "port_rcv_packets",
     .bits = 32,
     .wide_file = "port_rcv_packets_64",
     .hw_names = "rx_pkts | ip4InPkts + ip6InPkts | rx_packets_cnt | rx_packets | "
                 "rx_rdma_ucast_pkts + rx_rdma_mcast_pkts | rx_pkt | rcvd_pkts | "
                 "ip4InSegs + ip6InSegs"},
    {.family = counter("rdma_port_transmit_packets_total", "Packets sent."),
     .file = "port_xmit_packets",
     .bits = 32,
     .wide_file = "port_xmit_packets_64",
     .hw_names = "tx_pkts | ip4OutPkts + ip6OutPkts | tx_packets_cnt | tx_packets | "
                 "tx_rdma_ucast_pkts + tx_rdma_mcast_pkts | tx_pkt | sent_pkts | "
                 "ip4OutSegs + ip6OutSegs"},

    {counter("rdma_port_unicast_receive_packets_total", "Unicast packets received."),
     "unicast_rcv_packets", 64, "port_unicast_rcv_packets"},
    {counter("rdma_port_unicast_transmit_packets_total", "Unicast packets sent."),
     "unicast_xmit_packets", 64, "port_unicast_xmit_packets"},
    {counter("rdma_port_multicast_receive_packets_total", "Multicast packets received."),
     "multicast_rcv_packets", 64, "port_multicast_rcv_packets"},
    {counter("rdma_port_multicast_transmit_packets_total", "Multicast packets sent."),
     "multicast_xmit_packets", 64, "port_multicast_xmit_packets"},

    {counter("rdma_port_symbol_errors_total", "Minor errors seen on a physical lane."),
     "symbol_error", 16},
    {counter("rdma_port_link_downed_total", "Times the link failed to recover and went down."),
     "link_downed", 8},
    {counter("rdma_port_link_error_recoveries_total", "Times the link retrained and stayed up."),
     "link_error_recovery", 8},
    {counter("rdma_port_receive_errors_total", "Packets received with an error."),
     "port_rcv_errors", 16},
    {counter("rdma_port_receive_remote_physical_errors_total",
             "Packets that an earlier hop had marked as bad."),
     "port_rcv_remote_physical_errors", 16},
    {counter("rdma_port_receive_switch_relay_errors_total",
             "Packets dropped because they could not be forwarded."),
     "port_rcv_switch_relay_errors", 16},
    {counter("rdma_port_receive_constraint_errors_total",
             "Incoming packets refused by partition or raw packet filters."),
     "port_rcv_constraint_errors", 8},
    {counter("rdma_port_transmit_constraint_errors_total",
             "Outgoing packets refused by partition or raw packet filters."),
     "port_xmit_constraint_errors", 8},
    {counter("rdma_port_transmit_discards_total",
             "Outgoing packets dropped because the port was down or congested."),
     "port_xmit_discards", 16},
    {counter("rdma_port_receive_discards_total",
             "Incoming packets dropped, on the vendor stacks that count them."),
     "port_rcv_discards"},
    {counter("rdma_port_local_link_integrity_errors_total",
             "Times physical errors passed the port's threshold."),
     "local_link_integrity_errors", 4},
    {counter("rdma_port_excessive_buffer_overrun_errors_total",
             "Times receive buffers overran for several flow control periods in a row."),
     "excessive_buffer_overrun_errors", 4},
    {counter("rdma_port_vl15_dropped_total",
             "Subnet management packets dropped for lack of buffers."),
     "VL15_dropped", 16},
    {counter("rdma_port_transmit_wait_ticks_total",
             "Ticks spent with data waiting to be sent. A tick's length depends on the device."),
     "port_xmit_wait", 32},

    {.family = counter("rdma_port_cnp_sent_total", "Congestion notifications sent."),
     .hw_names = "np_cnp_sent | tx_cnp_pkts | np_cnp_pkts | cnpSent | sent_cnps | tx_cnp_pkt"},
    {.family = counter("rdma_port_cnp_received_total", "Congestion notifications received."),
     .hw_names = "rp_cnp_handled | rx_cnp_pkts | cnpHandled | received_cnps | rx_cnp_pkt"},
    {.family =
         counter("rdma_port_ecn_marked_packets_total", "Packets received with a congestion mark."),
     .hw_names = "np_ecn_marked_roce_packets | rx_ecn_marked_pkts | RxECNMrkd | received_ecns"},
    {.family =
         counter("rdma_port_ack_timeouts_total", "Times an acknowledgement did not come in time."),
     .hw_names = "local_ack_timeout_err | to_retransmits | RTO | requester_timeout | "
                 "retrans_timeout_events | sq_num_to"},
    {.family = counter("rdma_port_sequence_naks_total",
                       "Times a peer said that one of our packets was missing."),
     .hw_names = "packet_seq_err | seq_err_naks_rcvd | Nak Sequence Error | requester_oos_nak | "
                 "rcvd_seq_err"},
    {.family = counter("rdma_port_out_of_sequence_total", "Packets received out of sequence."),
     .hw_names = "out_of_sequence | oos_drop_count | Rcvd Out of order packets | responder_oos | "
                 "out_of_seq_request"},
    {.family = counter("rdma_port_duplicate_requests_total", "Requests received a second time."),
     .hw_names = "duplicate_request | dup_req | responder_dup_request"},
    {.family = counter("rdma_port_rnr_naks_total",
                       "Times a peer said that it had no receive buffer ready."),
     .hw_names = "rnr_nak_retry_err | rnr_naks_rcvd | RNR received | requester_rnr_nak | "
                 "rcvd_rnr_err"},
    {.family = counter("rdma_port_out_of_buffer_total",
                       "Times a packet came while no receive buffer was ready."),
     .hw_names = "out_of_buffer | rx_out_of_buffer | RNR sent | responder_rnr_nak | send_rnr_err"},
    {.family =
         counter("rdma_port_retries_exceeded_total", "Requests given up after all their retries."),
     .hw_names = "req_transport_retries_exceeded | max_retry_exceeded | "
                 "requester_retries_exceeded | retry_exceeded_err"},
});

}  // namespace

std::span<const PortCounter> port_counters() { return kPortCounters; }

}  // namespace hca
