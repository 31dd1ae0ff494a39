// Checks against what the site expects. A value that the host does not give is not judged.

#include <fmt/format.h>

#include "exporter/health/finders.h"
#include "exporter/health/verdict.h"
#include "model/words.h"

namespace hca::find {
namespace {

template <class Visit>
void for_each_device(const Evidence& evidence, Visit visit) {
  for (const Expectation& expected : evidence.policy.expectations) {
    for (const Adapter& adapter : evidence.host.adapters) {
      if (expected.covers(adapter)) visit(expected, adapter);
    }
  }
}

// `judge` says what is wrong with a port, or nothing.
template <class Judge>
void judge_active_ports(const Evidence& evidence, Found& found, Judge judge) {
  for_each_device(evidence, [&](const Expectation& expected, const Adapter& adapter) {
    for (const Port& port : adapter.ports) {
      if (!port.is_active() || !adapter.is_network_port(port)) continue;
      if (const std::string what = judge(expected, port); !what.empty())
        found.add(adapter, port, what);
    }
  });
}

struct Census {
  size_t active = 0;
  std::vector<std::pair<const Adapter*, const Port*>> others{};
};

Census census_of(const HostState& host, const Expectation& expected) {
  Census census{lent_ports(host, expected)};
  for (const Adapter& adapter : host.adapters) {
    if (!expected.covers(adapter)) continue;
    // So does a port that is only slow to answer, or has not been asked yet.
    const bool is_pending =
        has_unread_ports(adapter) ||
        failed_read(adapter, FailedRead::Part::kState, FailedRead::How::kSlow) != nullptr;
    for (const Port& port : adapter.ports) {
      if (!adapter.is_network_port(port)) continue;
      if (port.is_active() || (is_pending && !port.state)) {
        ++census.active;
      } else {
        census.others.emplace_back(&adapter, &port);
      }
    }
  }
  return census;
}

}  // namespace

// A group that expects ports is told of by expect_ports.
void expect_devices(const Evidence& evidence, Found& found) {
  for (const Expectation& expected : evidence.policy.expectations) {
    const auto is_covered = [&](const Adapter& adapter) { return expected.covers(adapter); };
    if (expected.ports > 0 || std::ranges::any_of(evidence.host.adapters, is_covered) ||
        lent_ports(evidence.host, expected) > 0)
      continue;
    found.add_for_host(expected.name.empty() ? "no device is there to meet the expectations"
                                             : "no device matches the expected " + expected.name);
  }
}

void expect_ports(const Evidence& evidence, Found& found) {
  for (const Expectation& expected : evidence.policy.expectations) {
    if (expected.ports == 0) continue;
    const Census census = census_of(evidence.host, expected);
    if (census.active >= expected.ports) continue;
    const std::string count =
        fmt::format("{} of {} expected ports are active", census.active, expected.ports);
    // Only where every port is needed can we tell which ones are at fault.
    if (census.active + census.others.size() != expected.ports) {
      found.add_for_host(expected.name.empty() ? count : count + " in " + expected.name);
      continue;
    }
    for (const auto& [adapter, port] : census.others) {
      found.add(*adapter, *port, fmt::format("is {}, so {}", state_name(port->state), count));
    }
  }
}

void expect_rate(const Evidence& evidence, Found& found) {
  judge_active_ports(evidence, found,
                     [](const Expectation& expected, const Port& port) -> std::string {
                       if (!port.rate || port.rate >= expected.rate) return "";
                       return fmt::format("runs at {}, not the expected {}", rate_text(*port.rate),
                                          rate_text(*expected.rate));
                     });
}

void expect_firmware(const Evidence& evidence, Found& found) {
  for_each_device(evidence, [&](const Expectation& expected, const Adapter& adapter) {
    if (expected.firmware.empty() || adapter.firmware.empty() ||
        std::ranges::count(expected.firmware, adapter.firmware) > 0)
      return;
    found.add(adapter, fmt::format("runs firmware {}, not the expected {}", adapter.firmware,
                                   fmt::join(expected.firmware, " or ")));
  });
}

void expect_pcie_width(const Evidence& evidence, Found& found) {
  for_each_device(evidence, [&](const Expectation& expected, const Adapter& adapter) {
    const Number lanes = adapter.pcie.lanes;
    if (adapter.role != Role::kPhysical || !lanes || lanes >= expected.pcie_lanes) return;
    found.add(adapter, fmt::format("has {}, not the expected {}", counted(*lanes, "PCIe lane"),
                                   *expected.pcie_lanes));
  });
}

void expect_mtu(const Evidence& evidence, Found& found) {
  judge_active_ports(
      evidence, found, [](const Expectation& expected, const Port& port) -> std::string {
        if (!expected.mtu || !port.mtu || port.mtu == expected.mtu) return "";
        return fmt::format("has an MTU of {}, not the expected {}", *port.mtu, *expected.mtu);
      });
}

void expect_gid_index(const Evidence& evidence, Found& found) {
  judge_active_ports(
      evidence, found, [](const Expectation& expected, const Port& port) -> std::string {
        if (!expected.gid_index || !port.has_gid_table || port.protocol != "roce") return "";
        if (port.ipv4_gid_index == expected.gid_index || port.ipv6_gid_index == expected.gid_index)
          return "";
        const Number index = port.ipv4_gid_index ? port.ipv4_gid_index : port.ipv6_gid_index;
        if (!index) return "has no RoCE v2 GID but its link-local one";
        return fmt::format("has its {} GID at index {}, not the expected {}",
                           port.ipv4_gid_index ? "IPv4" : "IPv6", *index, *expected.gid_index);
      });
}

void expect_interface_up(const Evidence& evidence, Found& found) {
  judge_active_ports(evidence, found,
                     [](const Expectation& expected, const Port& port) -> std::string {
                       if (!expected.interface_up) return "";
                       if (port.interface.empty()) return "has no network interface";
                       return port.interface_is_up == false
                                  ? fmt::format("has its interface {} down", port.interface)
                                  : "";
                     });
}

}  // namespace hca::find
