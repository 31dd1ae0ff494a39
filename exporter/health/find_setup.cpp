// Checks of how the host is set up. What could not be read is not judged.

#include <fmt/format.h>

#include "base/text.h"
#include "exporter/health/commonest.h"
#include "exporter/health/finders.h"
#include "model/pkey.h"

namespace hca::find {
namespace {

// The fix begins with the command that shows the setting.
void show_with(Finding& finding, const std::string& command) {
  finding.fix = printable(fmt::format("See it with: {}. {}", command, finding.fix));
}

std::string pkeys_command(const Adapter& adapter, const Port& port) {
  return fmt::format("grep -rv 0x0000 /sys/class/infiniband/{}/ports/{}/pkeys", adapter.name,
                     port.number);
}

void tell_of_redirects(const Adapter& adapter, Found& found) {
  std::vector<std::string_view> bridges;
  for (const Redirect& redirect : adapter.setup->redirects) {
    if (redirect.needed_for == "nothing") bridges.push_back(redirect.bridge);
  }
  if (bridges.empty()) return;
  show_with(found.add(adapter,
                      fmt::format("reaches its GPU only through the CPU, since ACS redirects at {}",
                                  fmt::join(bridges, ", "))),
            fmt::format("sudo lspci -vvv -s {} | grep ACSCtl", bridges.front()));
}

// EFA and Omni-Path drivers have routes of their own.
bool lacks_gpu_memory(const Evidence& evidence) {
  const auto needs_one = [](const JudgedPort& port) {
    return port->protocol == "ib" || port->protocol == "roce";
  };
  return evidence.host.may_have_peermem == false && evidence.host.may_have_dmabuf == false &&
         std::ranges::any_of(evidence.ports, needs_one);
}

void tell_of_gpu_memory(Found& found) {
  show_with(found.add_for_host("no adapter can reach GPU memory: nvidia_peermem is not loaded, and "
                               "DMA-BUF needs the open GPU driver and Linux 5.12"),
            "lsmod | grep nvidia_peermem; cat /proc/driver/nvidia/version; uname -r");
}

// Where as many ports have one value as another, the one that has it switched off is told of.
bool is_likelier_meant(const std::string& a, const std::string& b) {
  const auto rank = [](const std::string& text) {
    return std::pair<bool, const std::string&>(text.find("none") != std::string::npos, text);
  };
  return rank(a) < rank(b);
}

// `command` is a pattern for the interface's name.
void compare_priorities(const Evidence& evidence, Found& found, std::string Priorities::*setting,
                        std::string_view what, std::string_view command) {
  for (const LikePorts& like : evidence.like_sets) {
    std::vector<std::pair<const JudgedPort*, const Priorities*>> wires;
    for (const JudgedPort* port : like.active) {
      for (const Priorities& wire : port->port->setup->priorities) {
        if (!(wire.*setting).empty()) wires.emplace_back(port, &wire);
      }
    }
    const auto usual = commonest(
        wires, [&](const auto& one) { return std::optional(one.second->*setting); },
        is_likelier_meant);
    for (const auto& [port, wire] : wires) {
      if (wire->*setting == usual) continue;
      show_with(found.add(*port, fmt::format("has {} {} on {}, and like ports {}", what,
                                             wire->*setting, wire->name, usual.value_or(""))),
                fmt::format(fmt::runtime(command), wire->name));
    }
  }
}

template <class Visit>
void for_each_expected_port(const Evidence& evidence, const Expectation& expected, Visit visit) {
  for (const JudgedPort& port : evidence.ports) {
    if (port->is_active() && expected.covers(*port.adapter.adapter)) visit(port);
  }
}

// Empty if the port has the key, or is a full member where a limited one would do.
std::string lack_of_pkey(const Port& port, uint16_t wanted) {
  const auto has = [&](unsigned key) {
    return std::ranges::count(port.setup->pkeys, pkey_text(key)) > 0;
  };
  if (!port.setup->pkey_count || has(wanted) || has(wanted | 0x8000U)) return "";
  return (has(partition_of(wanted)) ? "is only a limited member of the expected partition "
                                    : "is not in the expected partition ") +
         pkey_text(wanted);
}

}  // namespace

void acs_redirect(const Evidence& evidence, Found& found) {
  for (const JudgedAdapter& adapter : evidence.adapters) tell_of_redirects(*adapter.adapter, found);
}

void no_gpu_memory(const Evidence& evidence, Found& found) {
  if (lacks_gpu_memory(evidence)) tell_of_gpu_memory(found);
}

void arp_conflict(const Evidence& evidence, Found& found) {
  for (const JudgedPort& port : evidence.ports) {
    for (const auto& [interface, other] : port->setup->arp_conflicts) {
      show_with(found.add(port, fmt::format("answers ARP on {} for {}, which is in the same subnet",
                                            interface, other)),
                fmt::format("grep . /proc/sys/net/ipv4/conf/{{all,{}}}/arp_ignore", interface));
    }
  }
}

void no_pkey(const Evidence& evidence, Found& found) {
  for (const JudgedPort& port : evidence.ports) {
    if (!port->is_active() || port->setup->pkey_count != 0) continue;
    show_with(found.add(port, "has no valid partition key"),
              pkeys_command(*port.adapter.adapter, *port.port));
  }
}

void read_request_differs(const Evidence& evidence, Found& found) {
  const auto size_of = [](const JudgedPort* port) {
    return port->adapter->setup->max_read_request;
  };
  for (const LikePorts& like : evidence.like_sets) {
    const Number usual = commonest(like.active, size_of, std::greater<>());
    for (const JudgedPort* port : like.active) {
      const Number size = size_of(port);
      if (!size || size == usual) continue;
      show_with(
          found.add(port->adapter, fmt::format("has a MaxReadReq of {} bytes, and like adapters {}",
                                               *size, usual.value_or(0))),
          fmt::format("sudo lspci -vv -s {} | grep MaxReadReq", port->adapter->pci_address));
    }
  }
}

void pfc_differs(const Evidence& evidence, Found& found) {
  compare_priorities(evidence, found, &Priorities::pfc, "PFC priorities", "dcb pfc show dev {}");
}

void trust_differs(const Evidence& evidence, Found& found) {
  compare_priorities(evidence, found, &Priorities::trust, "trust", "dcb app show dev {}");
}

void ecn_differs(const Evidence& evidence, Found& found) {
  compare_priorities(evidence, found, &Priorities::ecn, "ECN priorities",
                     "grep . /sys/class/net/{}/ecn/roce_?p/enable/*");
}

void expect_pkey(const Evidence& evidence, Found& found) {
  for (const Expectation& expected : evidence.policy.expectations) {
    // Beside ports that have partitions, those that cannot have any are not meant.
    bool has_fabric = false;
    for_each_expected_port(evidence, expected, [&](const JudgedPort& port) {
      has_fabric = has_fabric || port->is_fabric();
    });
    for_each_expected_port(evidence, expected, [&](const JudgedPort& port) {
      for (const uint16_t key : expected.pkeys) {
        const std::string lack = lack_of_pkey(*port.port, key);
        if (!lack.empty() && port->is_fabric() == has_fabric)
          show_with(found.add(port, lack), pkeys_command(*port.adapter.adapter, *port.port));
      }
    });
  }
}

void expect_gpudirect(const Evidence& evidence, Found& found) {
  for (const Expectation& expected : evidence.policy.expectations) {
    if (!expected.gpudirect) continue;
    if (evidence.host.gpu_driver == "none")
      show_with(found.add_for_host("GPUDirect is expected, but no GPU driver is loaded"),
                "lsmod | grep -E 'nvidia|amdgpu'");
    if (lacks_gpu_memory(evidence)) tell_of_gpu_memory(found);
    for (const JudgedAdapter& adapter : evidence.adapters) {
      if (expected.covers(*adapter.adapter)) tell_of_redirects(*adapter.adapter, found);
    }
  }
}

void expect_pfc_priority(const Evidence& evidence, Found& found) {
  for (const Expectation& expected : evidence.policy.expectations) {
    for_each_expected_port(evidence, expected, [&](const JudgedPort& port) {
      for (const Priorities& wire : port->setup->priorities) {
        const auto is_off = [&](const std::string& priority) {
          return wire.pfc.find(priority) == std::string::npos;
        };
        const auto off = std::ranges::find_if(expected.pfc_priorities, is_off);
        if (wire.pfc.empty() || off == expected.pfc_priorities.end()) continue;
        show_with(found.add(port, fmt::format("has no PFC for the expected priority {} on {}", *off,
                                              wire.name)),
                  "dcb pfc show dev " + wire.name);
      }
    });
  }
}

void expect_pcie_speed(const Evidence& evidence, Found& found) {
  for (const Expectation& expected : evidence.policy.expectations) {
    for (const JudgedAdapter& adapter : evidence.adapters) {
      const Number speed = adapter->pcie.speed;
      if (!expected.covers(*adapter.adapter) || adapter->role != Role::kPhysical || !speed ||
          !expected.pcie_speed || *speed >= *expected.pcie_speed)
        continue;
      show_with(
          found.add(adapter, fmt::format("has PCIe at {} GT/s, not the expected {}", *speed / 1e9,
                                         *expected.pcie_speed / 1e9)),
          fmt::format("cat /sys/bus/pci/devices/{}/current_link_speed", adapter->pci_address));
    }
  }
}

}  // namespace hca::find
