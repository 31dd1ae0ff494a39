// Checks against what the site expects. A value that the host does not give is not judged.
#include <fmt/format.h>

#include <algorithm>

#include "exporter/health/finders.h"
#include "exporter/health/words.h"

namespace hca::find {
namespace {

template <class Visit>
void for_each_device(const Facts& facts, const Policy& policy, Visit visit) {
  for (const Expectation& expected : policy.expectations) {
    for (const DeviceFacts& device : facts.devices) {
      if (expected.covers(device)) visit(expected, device);
    }
  }
}

template <class Visit>
void for_each_active_port(const Facts& facts, const Policy& policy, Visit visit) {
  for_each_device(facts, policy, [&](const Expectation& expected, const DeviceFacts& device) {
    for (const PortFacts& port : device.ports) {
      if (port.is_active() && port.has_link) visit(expected, port);
    }
  });
}

struct Census {
  size_t active = 0;
  std::vector<const PortFacts*> others;
};

Census census_of(const Facts& facts, const Expectation& expected) {
  Census census;
  for (const DeviceFacts& device : facts.devices) {
    if (!expected.covers(device)) continue;
    // A port that is only slow to answer gets the benefit of the doubt.
    const Report* report = device.report_of("ports");
    const bool is_slow = report != nullptr && report->timing == Timing::kSlow;
    for (const PortFacts& port : device.ports) {
      if (!port.has_link) continue;
      if (port.is_active() || (is_slow && !port.state)) {
        ++census.active;
      } else {
        census.others.push_back(&port);
      }
    }
  }
  return census;
}

}  // namespace

Spares::Spares(const Facts& facts, const Policy& policy) {
  for (const Expectation& expected : policy.expectations) {
    if (expected.ports == 0) continue;
    const Census census = census_of(facts, expected);
    if (census.active >= expected.ports) ports_.insert(census.others.begin(), census.others.end());
  }
}

void expect_ports(const Facts& facts, const Policy& policy, Found& found) {
  for (const Expectation& expected : policy.expectations) {
    if (expected.ports == 0) continue;
    const Census census = census_of(facts, expected);
    if (census.active >= expected.ports) continue;
    const std::string count =
        fmt::format("{} of {} expected ports are active", census.active, expected.ports);
    // Only where every port is needed can we tell which ones are at fault.
    if (census.active + census.others.size() != expected.ports) {
      found.add_for_host(expected.name.empty() ? count : count + " in " + expected.name);
      continue;
    }
    for (const PortFacts* port : census.others) {
      found.add(*port, fmt::format("is {}, so {}", state_name(port->state), count));
    }
  }
}

void expect_rate(const Facts& facts, const Policy& policy, Found& found) {
  for_each_active_port(facts, policy, [&](const Expectation& expected, const PortFacts& port) {
    if (!port.rate || port.rate >= expected.rate) return;
    found.add(port, fmt::format("runs at {}, not the expected {}", rate_text(*port.rate),
                                rate_text(*expected.rate)));
  });
}

void expect_firmware(const Facts& facts, const Policy& policy, Found& found) {
  for_each_device(facts, policy, [&](const Expectation& expected, const DeviceFacts& device) {
    if (expected.firmware.empty()) return;
    const std::string_view version = device.label("firmware_version");
    if (version.empty() || std::ranges::count(expected.firmware, version) > 0) return;
    found.add(device, fmt::format("runs firmware {}, not the expected {}", version,
                                  fmt::join(expected.firmware, " or ")));
  });
}

void expect_pcie_width(const Facts& facts, const Policy& policy, Found& found) {
  for_each_device(facts, policy, [&](const Expectation& expected, const DeviceFacts& device) {
    if (device.device->role != Role::kPhysical) return;
    if (!device.pcie_lanes || device.pcie_lanes >= expected.pcie_lanes) return;
    found.add(device, fmt::format("has {}, not the expected {}",
                                  counted(*device.pcie_lanes, "PCIe lane"), *expected.pcie_lanes));
  });
}

void expect_mtu(const Facts& facts, const Policy& policy, Found& found) {
  for_each_active_port(facts, policy, [&](const Expectation& expected, const PortFacts& port) {
    if (!expected.mtu || !port.mtu || port.mtu == expected.mtu) return;
    found.add(port, fmt::format("has an MTU of {}, not the expected {}", *port.mtu, *expected.mtu));
  });
}

void expect_gid_index(const Facts& facts, const Policy& policy, Found& found) {
  for_each_active_port(facts, policy, [&](const Expectation& expected, const PortFacts& port) {
    if (!expected.gid_index || !has_gid_table(port)) return;
    const Number index = gid_index_of(port, "ipv4");
    if (index == expected.gid_index) return;
    found.add(port, index ? fmt::format("has its IPv4 GID at index {}, not the expected {}", *index,
                                        *expected.gid_index)
                          : "has no RoCE v2 IPv4 GID");
  });
}

void expect_interface_up(const Facts& facts, const Policy& policy, Found& found) {
  for_each_active_port(facts, policy, [&](const Expectation& expected, const PortFacts& port) {
    if (!expected.interface_up) return;
    const std::string_view name = port.label("netdev");
    if (name.empty()) found.add(port, "has no network interface");
    if (port.interface_up == 0) found.add(port, fmt::format("has its interface {} down", name));
  });
}

}  // namespace hca::find
