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
     .in_words = true},
    {.family = counter("rdma_port_transmit_bytes_total", "Bytes sent."),
     .file = "port_xmit_data",
     .bits = 32,
     .wide_file = "port_xmit_data_64",
     .in_words = true},
    {.family = counter("rdma_port_receive_packets_total", "Packets received."),
     .file = "port_rcv_packets",
     .bits = 32,
     .wide_file = "port_rcv_packets_64"},
    {.family = counter("rdma_port_transmit_packets_total", "Packets sent."),
     .file = "port_xmit_packets",
     .bits = 32,
     .wide_file = "port_xmit_packets_64"},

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
             "Outgoing packets dropped because the port was down, congested or rate-limited."),
     "port_xmit_discards", 16},
    {counter("rdma_port_receive_discards_total", "Incoming packets dropped."), "port_rcv_discards"},
    {counter("rdma_port_transmit_errors_total", "Outgoing packets lost to an error.")},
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

    {counter("rdma_port_cnp_sent_total", "Congestion notifications sent.")},
    {counter("rdma_port_cnp_received_total", "Congestion notifications received.")},
    {counter("rdma_port_ecn_marked_packets_total", "Packets received with a congestion mark.")},
    {counter("rdma_port_ack_timeouts_total", "Times an acknowledgement did not come in time.")},
    {counter("rdma_port_sequence_naks_total",
             "Times a peer said that one of our packets was missing.")},
    {counter("rdma_port_out_of_sequence_total", "Packets received out of sequence.")},
    {counter("rdma_port_duplicate_requests_total", "Requests received a second time.")},
    {counter("rdma_port_rnr_naks_total", "Times a peer said that it had no receive buffer ready.")},
    {counter("rdma_port_out_of_buffer_total",
             "Times a packet came while no receive buffer was ready.")},
    {counter("rdma_port_retries_exceeded_total",
             "Requests given up after all their retries, for timeouts or for RNR NAKs.")},
});

}  // namespace

std::span<const PortCounter> port_counters() { return kPortCounters; }

}  // namespace hca
