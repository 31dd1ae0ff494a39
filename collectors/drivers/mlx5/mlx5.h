#pragma once

#include "collectors/core/collector.h"
#include "collectors/core/driver.h"
#include "model/families/ethernet.h"
#include "model/families/port_counters.h"

namespace hca::mlx5 {

// The driver's top directory in debugfs, and a target for each directory in it.
inline constexpr std::string_view kRoot = "mlx5";
std::vector<Target> debug_targets(const Survey& survey);

Role role_of(Kernel& kernel, const Device& device);

Collector planes_collector();
Collector bit_errors_collector();
Collector phy_collector();
Collector commands_collector();
Collector resources_collector();
Collector objects_collector();
ResetControl commands_reset();  // of one firmware command's statistics, or of all

inline const Driver kDriver{
    .name = "mlx5",
    .bus_drivers = "mlx5_core mlx5_core.sf",
    .device_names = "mlx5_*",
    .modules = "mlx5_ib",
    .pci_ids = "15b3:101[1-9a-f] 15b3:102? 15b3:2101 15b3:a2d?",
    .virtual_ids = "101[2468ace] a2d3",
    .role = role_of,
    .switchdev_file = "hw_counters",
    .has_standard_counters = true,
    .port_counters = HasCounters::kAlways,
    .read_first = "*rx_write_requests",
    .common_names = {{&family::kPortCnpSent, "np_cnp_sent"},
                     {&family::kPortCnpReceived,
                      "rp_cnp_handled + rp_cnp_ignored | rp_cnp_handled"},
                     {&family::kPortEcnMarkedPackets, "np_ecn_marked_roce_packets"},
                     {&family::kPortAckTimeouts, "local_ack_timeout_err"},
                     {&family::kPortSequenceNaks, "packet_seq_err"},
                     {&family::kPortOutOfSequence, "out_of_sequence"},
                     {&family::kPortDuplicateRequests, "duplicate_request"},
                     {&family::kPortRnrNaks, "rnr_nak_retry_err"},
                     {&family::kPortOutOfBuffer, "out_of_buffer"},
                     {&family::kPortRetriesExceeded,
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
    .absent_sensor = 0,
    .log_events =
        {{"cable_error", "Port module event[error]"},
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
         {"command_failed", ") failed, status "}},
    .collectors = {planes_collector, bit_errors_collector, phy_collector, commands_collector,
                   resources_collector, objects_collector},
    .resets = {commands_reset}};

}  // namespace hca::mlx5
