#pragma once

#include "exporter/health/found.h"
#include "exporter/health/policy.h"

// The functions in the table of checks, by the file that has them.
namespace hca::find {

using Finder = void(const Facts& facts, const Policy& policy, Found& found);

// find_reads.cpp
Finder no_adapters, adapter_hung, state_unreadable, counters_unreadable, read_slow;

// find_links.cpp
Finder link_not_active, port_down, lanes_lost, rate_low, bond_member_down, gid_index;

// find_errors.cpp
Finder counter_saturated, link_losses, link_recoveries, link_errors;

// find_optics.cpp
Finder optic_out_of_range;

// find_adapters.cpp
Finder overheated, fault_without_lease, health_reporter, pcie_downgraded, pcie_path_degraded,
    pcie_fatal_error, firmware_differs, resources_near_limit;

// find_unexpected.cpp
Finder expect_ports, expect_rate, expect_firmware, expect_pcie_width, expect_mtu, expect_gid_index,
    expect_interface_up;

// Whether the port is not active, and the site has enough active ports without it.
class Spares {
 public:
  Spares(const Facts& facts, const Policy& policy);
  [[nodiscard]] bool has(const PortFacts& port) const { return ports_.contains(&port); }

 private:
  std::set<const PortFacts*> ports_;
};

// Whether it is an active RoCE port whose GID table was read.
bool has_gid_table(const PortFacts& port);
Number gid_index_of(const PortFacts& port, std::string_view family);

}  // namespace hca::find
