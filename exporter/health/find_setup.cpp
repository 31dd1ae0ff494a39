// Checks of how the host is set up. What could not be read is not judged.

#include "base/text.h"
#include "exporter/health/commonest.h"
#include "exporter/health/finders.h"
#include "model/pkey.h"

namespace hca::find {
namespace {

// The fix begins with the command that shows the setting, with `name` in place of its {}.
void show_with(Finding& finding, std::string_view pattern, std::string_view name = "") {
  const std::string command = fmt::format(fmt::runtime(pattern), shell_word(name));
  finding.fix = printable(fmt::format("See it with: {}. {}", command, finding.fix));
}

void tell_of_pkeys(const JudgedPort& port, std::string_view what, Found& found) {
  show_with(found.add(port, what), "grep -rv 0x0000 /sys/class/infiniband/{}/pkeys",
            fmt::format("{}/ports/{}", port.adapter->name, port->number));
}

// Where as many ports have one value as another, the one that has it switched off is told of.
bool is_likelier_meant(std::string_view a, std::string_view b) {
  const auto rank = [](std::string_view text) {
    return std::pair(text.find("none") != std::string_view::npos, text);
  };
  return rank(a) < rank(b);
}

// `command` is a pattern for the interface's name.
void compare_priorities(const LikePorts& like, Found& found, std::string Priorities::*setting,
                        std::string_view what, std::string_view command) {
  std::vector<std::pair<const JudgedPort*, const Priorities*>> wires;
  for (const JudgedPort* port : like.active) {
    for (const Priorities& wire : port->port->setup->priorities) {
      if (!(wire.*setting).empty()) wires.emplace_back(port, &wire);
    }
  }
  const auto usual = commonest(
      wires, [&](const auto& one) { return std::optional<std::string_view>(one.second->*setting); },
      is_likelier_meant);
  for (const auto& [port, wire] : wires) {
    if (wire->*setting == usual) continue;
    show_with(found.add(*port, "has {} {} on {}, and like ports {}", what, wire->*setting,
                        wire->name, usual.value_or("")),
              command, wire->name);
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

void acs_redirect(const Evidence& /*evidence*/, const JudgedAdapter& adapter, Found& found) {
  std::vector<std::string_view> bridges;
  for (const Redirect& redirect : adapter->setup->redirects) {
    if (redirect.needed_for == "nothing") bridges.push_back(redirect.bridge);
  }
  if (bridges.empty()) return;
  show_with(found.add(adapter, "reaches its GPU only through the CPU, since ACS redirects at {}",
                      fmt::join(bridges, ", ")),
            "sudo lspci -vvv -s {} | grep ACSCtl", bridges.front());
}

// EFA and Omni-Path drivers have routes of their own.
void no_gpu_memory(const Evidence& evidence, Found& found) {
  const auto needs_one = [](const JudgedPort& port) {
    return port->protocol == "ib" || port->protocol == "roce";
  };
  if (evidence.host.may_have_peermem != false || evidence.host.may_have_dmabuf != false ||
      std::ranges::none_of(evidence.ports, needs_one))
    return;
  show_with(found.add_for_host("no adapter can reach GPU memory: nvidia_peermem is not loaded, and "
                               "DMA-BUF needs the open GPU driver and Linux 5.12"),
            "lsmod | grep nvidia_peermem; cat /proc/driver/nvidia/version; uname -r");
}

void arp_conflict(const Evidence& /*evidence*/, const JudgedPort& port, Found& found) {
  for (const auto& [interface, other] : port->setup->arp_conflicts) {
    show_with(
        found.add(port, "answers ARP on {} for {}, which is in the same subnet", interface, other),
        "grep . /proc/sys/net/ipv4/conf/{{all,{}}}/arp_ignore", interface);
  }
}

void no_pkey(const Evidence& /*evidence*/, const JudgedPort& port, Found& found) {
  if (port->is_active() && port->setup->pkey_count == 0)
    tell_of_pkeys(port, "has no valid partition key", found);
}

void read_request_differs(const LikePorts& like, Found& found) {
  const auto size_of = [](const JudgedPort* port) {
    return port->adapter->setup->max_read_request;
  };
  const Number usual = commonest(like.active, size_of, std::greater<>());
  for (const JudgedPort* port : like.active) {
    const Number size = size_of(port);
    if (!size || size == usual) continue;
    show_with(found.add(port->adapter, "has a MaxReadReq of {} bytes, and like adapters {}", *size,
                        usual.value_or(0)),
              "sudo lspci -vv -s {} | grep MaxReadReq", port->adapter->pci_address);
  }
}

void pfc_differs(const LikePorts& like, Found& found) {
  compare_priorities(like, found, &Priorities::pfc, "PFC priorities", "dcb pfc show dev {}");
}

void trust_differs(const LikePorts& like, Found& found) {
  compare_priorities(like, found, &Priorities::trust, "trust", "dcb app show dev {}");
}

void ecn_differs(const LikePorts& like, Found& found) {
  compare_priorities(like, found, &Priorities::ecn, "ECN priorities",
                     "grep . /sys/class/net/{}/ecn/roce_?p/enable/*");
}

void expect_pkey(const Evidence& evidence, const Expectation& expected, Found& found) {
  const auto is_meant = [&](const JudgedPort& port) {
    return port->is_active() && expected.covers(*port.adapter);
  };
  // Beside ports that have partitions, those that cannot have any are not meant.
  const bool has_fabric = std::ranges::any_of(
      evidence.ports, [&](const JudgedPort& port) { return port->is_fabric() && is_meant(port); });
  for (const uint16_t key : expected.pkeys) {
    for (const JudgedPort& port : evidence.ports) {
      if (port->is_fabric() != has_fabric || !is_meant(port)) continue;
      if (const std::string lack = lack_of_pkey(*port, key); !lack.empty())
        tell_of_pkeys(port, lack, found);
    }
  }
}

void expect_gpudirect(const Evidence& evidence, const Expectation& expected, Found& found) {
  if (!expected.gpudirect) return;
  if (evidence.host.gpu_driver == "none")
    show_with(found.add_for_host("GPUDirect is expected, but no GPU driver is loaded"),
              "lsmod | grep -E 'nvidia|amdgpu'");
  no_gpu_memory(evidence, found);
  for (const JudgedAdapter& adapter : evidence.adapters) {
    if (expected.covers(*adapter)) acs_redirect(evidence, adapter, found);
  }
}

void expect_pfc_priority(const Expectation& expected, const JudgedPort& port, Found& found) {
  if (!port.adapter->has_own_link()) return;
  for (const Priorities& wire : port->setup->priorities) {
    const auto is_off = [&](const std::string& priority) {
      return wire.pfc.find(priority) == std::string::npos;
    };
    const auto off = std::ranges::find_if(expected.pfc_priorities, is_off);
    if (wire.pfc.empty() || off == expected.pfc_priorities.end()) continue;
    show_with(found.add(port, "has no PFC for the expected priority {} on {}", *off, wire.name),
              "dcb pfc show dev {}", wire.name);
  }
}

void expect_pcie_speed(const Expectation& expected, const JudgedAdapter& adapter, Found& found) {
  const Number speed = adapter->pcie.speed;
  if (adapter->role != Role::kPhysical || !speed || speed >= expected.pcie_speed) return;
  show_with(found.add(adapter, "has PCIe at {} GT/s, not the expected {}", *speed / 1e9,
                      *expected.pcie_speed / 1e9),
            "cat /sys/bus/pci/devices/{}/current_link_speed", adapter->pci_address);
}

}  // namespace hca::find
