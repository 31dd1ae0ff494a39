#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/settings.h"
#include "exporter/config/pattern.h"
#include "exporter/health/finding.h"
#include "model/host_state.h"

namespace hca {

// What the site expects of one group of devices.
struct Expectation {
  std::string name;  // its patterns as they were written
  Pattern devices, model;
  size_t ports = 0;
  Number rate;  // bytes a second
  std::vector<std::string> firmware;
  Number pcie_lanes, mtu, gid_index;
  bool interface_up = false;
  Number pcie_speed;  // transfers a second
  std::vector<uint16_t> pkeys;
  std::vector<std::string> pfc_priorities;
  bool gpudirect = false, connected = false;
  Number bandwidth;  // a share of the link's rate

  [[nodiscard]] bool covers(const Adapter& adapter) const;
};

// The devices that have a lease on a fault, by PCI address or else by name, and whether that is a
// drill.
using LeasedDevices = std::map<std::string, bool>;

// The settings of the findings, ready for use.
struct Policy {
  Policy(const Settings& settings, std::function<Result<LeasedDevices>()> find_leases);

  [[nodiscard]] bool ignores(std::string_view check, std::string_view device,
                             std::string_view port) const;

  double boot_link_losses, link_losses_per_day, recoveries_per_day, recoveries_per_hour;
  double symbol_errors_per_hour, receive_errors_per_hour, discards_per_hour;
  double retries_exceeded_per_hour, pcie_correctable_per_hour, resources_percent;
  double celsius_below_critical, celsius_without_limit;
  double raw_error_ratio, effective_error_ratio, symbol_error_ratio;
  double lane_error_factor, lane_error_floor, light_fade_decibels;
  std::set<std::string> ignored;
  std::vector<Expectation> expectations;
  std::function<Result<LeasedDevices>()> leases;  // asked only where a fault can be armed
};

}  // namespace hca
