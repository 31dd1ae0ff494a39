// By default Linux answers ARP for any of its addresses on any interface. A peer then sends to the
// wrong port, which drops RoCE packets that are not for its own GIDs.
#include <fmt/format.h>
#include <net/if.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/numbers.h"
#include "collectors/discovery/netdev.h"
#include "collectors/discovery/own_cards.h"
#include "collectors/host/setup.h"
#include "collectors/kernel/route_netlink.h"
#include "model/families/setup.h"

namespace hca::setup {
namespace {

// The larger of the interface's own value and the one for all applies.
std::optional<uint64_t> ipv4_setting(const Reading& reading, std::string_view interface,
                                     std::string_view name) {
  std::optional<uint64_t> most;
  for (const std::string_view which : {interface, std::string_view("all")}) {
    const auto value = reading.kernel
                           .read_text(fmt::format("{}/sys/net/ipv4/conf/{}/{}",
                                                  reading.host.paths.procfs, which, name))
                           .and_then(parse_decimal);
    if (!value) return std::nullopt;
    most = std::max(most.value_or(0), *value);
  }
  return most;
}

bool answers_for_others(const Reading& reading, const std::string& interface) {
  constexpr uint64_t kOwnOnly = 1, kOwnAndInSubnet = 2, kNever = 8, kStrict = 1;
  const uint64_t ignored = ipv4_setting(reading, interface, "arp_ignore").value_or(kNever);
  if (ignored == kOwnOnly || ignored == kOwnAndInSubnet || ignored == kNever) return false;
  if (ipv4_setting(reading, interface, "arp_filter") != 0) return false;
  // A strict filter drops the question at the wrong port, but only if each address has its route.
  return ipv4_setting(reading, interface, "rp_filter") != kStrict ||
         !routes_by_source(reading.kernel).value_or(true);
}

struct Addressed {
  Labels port;
  std::string vrf;
  std::vector<Subnet> subnets{};

  [[nodiscard]] bool shares_subnet(const Addressed& other) const {
    const auto overlap = [](const Subnet& a, const Subnet& b) { return a.overlaps(b); };
    return port != other.port && vrf == other.vrf &&
           std::ranges::find_first_of(subnets, other.subnets, overlap) != subnets.end();
  }
};

// By the name of the interface that each RoCE port is tied to. It adds their settings on the way.
std::map<std::string, Labels> roce_interfaces(const Reading& reading, Batch& batch) {
  std::map<std::string, Labels> ports;
  for (const auto& device : reading.host.devices) {
    if (!is_own_card(*device) || is_switchdev(reading.kernel, *device)) continue;
    for (const uint32_t port : device->ports) {
      // Only RoCE has interfaces in its table of GIDs.
      const std::string interface =
          reading.kernel.text_or_empty(device->port_path(port) + "/gid_attrs/ndevs/0");
      if (netdev_path(reading, *device, interface).empty()) continue;
      const Labels labels = labels_of_port(device->name, port);
      ports.emplace(interface, labels);
      for (const std::string_view name : {"arp_ignore", "arp_filter", "rp_filter"}) {
        if (const auto value = ipv4_setting(reading, interface, name))
          batch.add(family::kPortIpv4Setting, labels.with("setting", name), *value);
      }
    }
  }
  return ports;
}

// The port that an interface belongs to, itself or through a VLAN or bond, if it can hear ARP.
std::optional<Addressed> place_on_port(const Reading& reading,
                                       const std::map<std::string, Labels>& ports,
                                       const std::string& interface) {
  Kernel& kernel = reading.kernel;
  const std::string net = reading.host.paths.sysfs + "/class/net";
  const std::string path = net + "/" + interface;
  if (!means_up(kernel.text_or_empty(path + "/operstate"))) return std::nullopt;
  if ((parse_hex(kernel.text_or_empty(path + "/flags")).value_or(0) & IFF_NOARP) != 0)
    return std::nullopt;
  auto port = ports.find(interface);
  if (port == ports.end()) {
    const std::set<std::string> wires = lowest_interfaces(kernel, net, interface);
    if (wires.contains(interface)) return std::nullopt;
    port = std::ranges::find_if(ports, [&](const auto& one) {
      return std::ranges::includes(wires, lowest_interfaces(kernel, net, one.first));
    });
  }
  if (port == ports.end()) return std::nullopt;
  return Addressed{port->second, kernel.link_name(path + "/master")};
}

}  // namespace

void read_arp(const Reading& reading, Batch& batch) {
  const auto subnets = ipv4_subnets(reading.kernel);
  if (!subnets) {
    if (subnets.error().code != kNotThisKernel)
      batch.note(problem_from("IPv4 addresses", subnets.error()));
    return;
  }
  const auto ports = roce_interfaces(reading, batch);
  if (ports.size() < 2) return;
  std::map<std::string, std::optional<Addressed>> interfaces;
  for (const Subnet& subnet : *subnets) {
    const auto [place, is_new] = interfaces.try_emplace(subnet.interface);
    if (is_new) place->second = place_on_port(reading, ports, subnet.interface);
    if (place->second) place->second->subnets.push_back(subnet);
  }
  for (const auto& entry : interfaces) {
    const std::optional<Addressed>& own = entry.second;
    if (!own) continue;
    const auto other = std::ranges::find_if(
        interfaces, [&](const auto& one) { return one.second && own->shares_subnet(*one.second); });
    if (other == interfaces.end() || !answers_for_others(reading, entry.first)) continue;
    batch.add(family::kPortArpConflictInfo,
              own->port.with("interface", entry.first).with("answers_for", other->first), 1);
  }
}

}  // namespace hca::setup
