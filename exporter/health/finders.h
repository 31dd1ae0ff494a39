#pragma once

#include "exporter/health/found.h"

// The functions in the table of checks, by the file that has them.
namespace hca::find {

using Finder = void(const Evidence& evidence, Found& found);

// find_reads.cpp
Finder adapter_hung, state_unreadable, counters_unreadable, read_slow;
// find_missing.cpp
Finder no_adapters, adapter_missing, no_active_port, cards_down, link_not_active, port_down,
    no_verbs;
// find_links.cpp
Finder lanes_lost, rate_low, bond_member_down, gid_index, mtu_differs;
// find_errors.cpp
Finder counter_saturated, link_losses, link_recoveries, link_errors, discards, retries_exhausted,
    pcie_fatal_error, pcie_errors, firmware_errors, health_reporter;
// find_optics.cpp
Finder optic_out_of_range;
// find_signal.cpp
Finder bit_error_ratio, lane_worse, light_faded;
// find_pcie.cpp
Finder pcie_downgraded, pcie_path_degraded;
// find_adapters.cpp
Finder overheated, running_hot, fault_without_lease, drill, firmware_differs, resources_near_limit;
// find_setup.cpp
Finder acs_redirect, no_gpu_memory, arp_conflict, no_pkey, read_request_differs, pfc_differs,
    trust_differs, ecn_differs, expect_pkey, expect_gpudirect, expect_pfc_priority,
    expect_pcie_speed;
// find_unexpected.cpp
Finder expect_devices, expect_ports, expect_rate, expect_firmware, expect_pcie_width, expect_mtu,
    expect_gid_index, expect_interface_up;

}  // namespace hca::find
