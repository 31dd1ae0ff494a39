#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/settings.h"
#include "exporter/config/pattern.h"
#include "exporter/health/facts.h"

namespace hca {

// What the site expects of one group of devices.
struct Expectation {
  std::string name;  // the pattern as it was written
  Pattern devices;
  size_t ports = 0;
  Number rate;  // bytes a second
  std::vector<std::string> firmware;
  Number pcie_lanes, mtu, gid_index;
  bool interface_up = false;

  [[nodiscard]] bool covers(const DeviceFacts& device) const;
};

// The devices that have a lease, and whether it is a drill.
using FindLeases = std::function<Result<std::map<std::string, bool>>()>;

// The settings of the findings, ready for use.
struct Policy {
  Policy(const Settings& settings, FindLeases find_leases);

  double boot_link_losses, link_losses_per_day, recoveries_per_day;
  double symbol_errors_per_hour, receive_errors_per_hour, resources_percent;
  std::set<std::string> ignored;
  std::vector<Expectation> expectations;
  FindLeases leases;  // asked only while a fault is armed
};

}  // namespace hca
