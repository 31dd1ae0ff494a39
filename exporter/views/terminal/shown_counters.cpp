#include "exporter/views/terminal/shown_counters.h"

#include <algorithm>

namespace hca {
namespace {

using enum CounterKind;

struct Row {
  std::string_view family;
  CounterKind kind;
};

constexpr auto kShown = std::to_array<Row>({
    {"rdma_port_receive_bytes_total", kTraffic},
    {"rdma_port_transmit_bytes_total", kTraffic},
    {"rdma_port_receive_packets_total", kTraffic},
    {"rdma_port_transmit_packets_total", kTraffic},

    {"rdma_port_symbol_errors_total", kError},
    {"rdma_port_link_downed_total", kError},
    {"rdma_port_link_error_recoveries_total", kError},
    {"rdma_port_receive_errors_total", kError},
    {"rdma_port_transmit_errors_total", kError},
    {"rdma_port_receive_remote_physical_errors_total", kError},
    {"rdma_port_receive_switch_relay_errors_total", kError},
    {"rdma_port_receive_constraint_errors_total", kError},
    {"rdma_port_transmit_constraint_errors_total", kError},
    {"rdma_port_receive_discards_total", kError},
    {"rdma_port_transmit_discards_total", kError},
    {"rdma_port_local_link_integrity_errors_total", kError},
    {"rdma_port_excessive_buffer_overrun_errors_total", kError},
    {"rdma_port_vl15_dropped_total", kError},
    {"rdma_port_retries_exceeded_total", kError},
    {"rdma_port_fec_failures_total", kError},
    {"rdma_ethernet_link_downed_total", kError},
    {"rdma_ethernet_discards_total", kError},
    {"rdma_ethernet_crc_errors_total", kError},
    {"rdma_ethernet_fec_failures_total", kError},

    {"rdma_port_ack_timeouts_total", kRetry},
    {"rdma_port_sequence_naks_total", kRetry},
    {"rdma_port_out_of_sequence_total", kRetry},
    {"rdma_port_duplicate_requests_total", kRetry},
    {"rdma_port_rnr_naks_total", kRetry},
    {"rdma_port_out_of_buffer_total", kRetry},

    {"rdma_port_transmit_wait_ticks_total", kCongestion},
    {"rdma_port_cnp_sent_total", kCongestion},
    {"rdma_port_cnp_received_total", kCongestion},
    {"rdma_port_ecn_marked_packets_total", kCongestion},
    {"rdma_ethernet_pause_frames_total", kCongestion},
    {"rdma_ethernet_pause_storms_total", kCongestion},
    {"rdma_ethernet_pcie_stalls_total", kCongestion},
});

}  // namespace

std::optional<CounterKind> counter_kind(std::string_view family) {
  const auto* row = std::ranges::find(kShown, family, &Row::family);
  return row == kShown.end() ? std::nullopt : std::optional(row->kind);
}

std::string counter_name(const Sample& sample) {
  std::string_view name = stem(*sample.family);
  for (const std::string_view prefix : {"rdma_", "port_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  const std::string_view direction = sample.labels["direction"];
  return std::string(name).append(direction.empty() ? "" : "_").append(direction);
}

}  // namespace hca
