// Checks of each link's state now, most of them against its like ports.
#include <fmt/format.h>

#include <algorithm>

#include "exporter/health/finders.h"
#include "exporter/health/majority.h"
#include "exporter/health/words.h"

namespace hca::find {
namespace {

bool is_below(Number value, Number usual) { return value && usual && *value < *usual; }

}  // namespace

bool has_gid_table(const PortFacts& port) {
  if (!port.is_active() || port.label("protocol") != "roce") return false;
  const Report* report = port.device->report_of("addresses");
  return report != nullptr && report->outcome == Outcome::kOk && report->batch.problems().empty();
}

Number gid_index_of(const PortFacts& port, std::string_view family) {
  for (const Sample* gid : port.gids) {
    if (gid->labels["family"] == family) return gid->value.real();
  }
  return std::nullopt;
}

void link_not_active(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const PortFacts* port : facts.ports) {
    if (!port->is_inactive() || port->state < kPortInitializing) continue;
    // Ethernet has no subnet manager: an iWARP port is in INIT while it has no address.
    if (const auto protocol = port->label("protocol"); protocol == "ib" || protocol == "opa") {
      found.add(*port, fmt::format("is in {}: no subnet manager has activated it",
                                   state_name(port->state)));
    }
  }
}

void port_down(const Facts& facts, const Policy& policy, Found& found) {
  const Spares spares(facts, policy);
  for (const auto& like : facts.like_ports) {
    const auto active = static_cast<size_t>(std::ranges::count_if(like, &PortFacts::is_active));
    if (2 * active <= like.size()) continue;
    for (const PortFacts* port : like) {
      if (!port->is_inactive() || spares.has(*port)) continue;
      found.add(*port, fmt::format("is down ({}) while {} of {} like ports are up",
                                   physical_state_name(port->physical_state), active, like.size()));
    }
  }
}

void lanes_lost(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const auto& like : facts.like_ports) {
    const Number lanes = reached_by_most(like, &PortFacts::lanes);
    const Number rate = reached_by_most(like, &PortFacts::rate);
    for (const PortFacts* port : like) {
      // Two fast lanes can carry as much as four slow ones, and then nothing is lost.
      const bool is_as_fast = rate && port->rate >= rate;
      if (port->is_active() && is_below(port->lanes, lanes) && !is_as_fast) {
        found.add(*port, fmt::format("has {} of {}", counted(*port->lanes, "lane"), *lanes))
            .extent = *lanes / *port->lanes;
      }
    }
  }
}

void rate_low(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const auto& like : facts.like_ports) {
    const Number lanes = reached_by_most(like, &PortFacts::lanes);
    const Number rate = reached_by_most(like, &PortFacts::rate);
    for (const PortFacts* port : like) {
      const bool has_other_lanes = port->lanes && lanes && port->lanes != lanes;
      if (port->is_active() && is_below(port->rate, rate) && !has_other_lanes) {
        found
            .add(*port, fmt::format("runs at {} while most like ports reach {}",
                                    rate_text(*port->rate), rate_text(*rate)))
            .extent = *rate / *port->rate;
      }
    }
  }
}

void bond_member_down(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const PortFacts* port : facts.ports) {
    if (!port->is_active() || port->wires.size() < 2) continue;
    for (const Sample* wire : port->wires) {
      if (wire->value.real() > 0) continue;
      found.add(*port, fmt::format("has its bond member {} down", wire->labels["interface"]));
    }
  }
}

void gid_index(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const auto& like : facts.like_ports) {
    // Jobs use IPv4 where there is any, and IPv6 addresses then come and go harmlessly.
    for (const auto& [family, name] : {std::pair("ipv4", "IPv4"), std::pair("ipv6", "IPv6")}) {
      const auto index_of = [wanted = family](const PortFacts* port) {
        return gid_index_of(*port, wanted);
      };
      if (!reached_by_most(like, index_of)) continue;
      const Number usual = shared_by_most(like, index_of);
      for (const PortFacts* port : like) {
        const Number index = index_of(port);
        if ((index && (!usual || index == usual)) || !has_gid_table(*port)) continue;
        found.add(*port, index
                             ? fmt::format("has its {} GID at index {}, and most like ports at {}",
                                           name, *index, *usual)
                             : fmt::format("has no RoCE v2 {} GID, unlike most like ports", name));
      }
      break;
    }
  }
}

}  // namespace hca::find
