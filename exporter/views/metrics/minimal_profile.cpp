#include "exporter/views/metrics/minimal_profile.h"

#include "collectors/drivers/table.h"

namespace hca {
namespace {

// What the shipped alerts and the fleet dashboard ask for, which a test compares with them, and
// what says how the exporter itself is doing. A * stands for any text.
constexpr std::string_view kFamilies =
    "hca_exporter_build_info hca_exporter_collector_success hca_exporter_collector_age_seconds "
    "hca_exporter_stuck_reads hca_exporter_fault_* hca_exporter_reset_timestamp_seconds "
    "process_start_time_seconds rdma_finding rdma_findings rdma_devices "

    "rdma_device_info rdma_device_role rdma_device_gpu_info rdma_device_health_up "
    "rdma_device_health_errors_total rdma_device_resources rdma_device_resource_limit "
    "rdma_device_temperature_* rdma_workload_resources rdma_pcie_errors_total "
    "rdma_pcie_link_width_lanes rdma_pcie_link_max_width_lanes rdma_pcie_link_transfers_per_second "

    "rdma_port_up rdma_port_representor rdma_port_rate_bytes_per_second rdma_port_width_lanes "
    "rdma_port_peer_info rdma_port_receive_bytes_total rdma_port_transmit_bytes_total "
    "rdma_port_link_downed_total rdma_port_link_error_recoveries_total "
    "rdma_port_symbol_errors_total rdma_port_receive_errors_total rdma_port_fec_failures_total "
    "rdma_port_receive_discards_total rdma_port_transmit_discards_total "
    "rdma_port_transmit_wait_ticks_total rdma_port_counters_saturated rdma_port_cnp_received_total "
    "rdma_port_ack_timeouts_total rdma_port_sequence_naks_total rdma_port_retries_exceeded_total "

    "rdma_*_hw_re*_cqe_error_total rdma_*_hw_re*_cqe_flush_error_total "
    "rdma_port_hw_rx_drops_total rdma_port_hw_rx_roce_discards_total rdma_*_hw_sq_num_tree_total "
    "rdma_port_hw_unresponsive_remote_events_total "

    "rdma_ethernet_up rdma_ethernet_link_downed_total rdma_ethernet_crc_errors_total "
    "rdma_ethernet_discards_total rdma_ethernet_fec_failures_total "
    "rdma_ethernet_pause_frames_total rdma_ethernet_pause_seconds_total rdma_transceiver_info "
    "rdma_transceiver_receive_power_* "

    "rdma_*_cable_info rdma_*_fault_armed rdma_*_commands_total rdma_*_command_failures_total";

}  // namespace

std::string_view minimal_profile() { return kFamilies; }

bool in_minimal_profile(std::string_view family) { return is_listed(kFamilies, family); }

}  // namespace hca
