// Checks of what each link's counters have gathered since the host booted.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "exporter/health/finders.h"
#include "exporter/health/words.h"

namespace hca::find {
namespace {

constexpr double kHour = 3600;
constexpr double kDay = 24 * kHour;

struct LinkError {
  Number PortFacts::*count;
  std::string_view noun;
  double Policy::*per_hour;
};

constexpr auto kLinkErrors = std::to_array<LinkError>({
    {&PortFacts::symbol_errors, "symbol error", &Policy::symbol_errors_per_hour},
    {&PortFacts::fec_failures, "FEC failure", &Policy::symbol_errors_per_hour},
    {&PortFacts::crc_errors, "CRC error", &Policy::receive_errors_per_hour},
    {&PortFacts::receive_errors, "receive error", &Policy::receive_errors_per_hour},
    {&PortFacts::integrity_errors, "link integrity error", &Policy::receive_errors_per_hour},
});

// These fill up on any busy port.
bool counts_traffic(std::string_view counter) {
  return counter.starts_with("transmit_wait") || counter.ends_with("_bytes") ||
         counter.ends_with("_packets");
}

// Whether counter_saturated already tells of this port's bad link. The other counters that can fill
// up count packets that were dropped on purpose, or damaged elsewhere.
bool has_full_link_counter(const PortFacts& port) {
  constexpr auto kOfLink = std::to_array<std::string_view>(
      {"link_downed", "link_error_recoveries", "symbol_errors", "receive_errors",
       "local_link_integrity_errors", "excessive_buffer_overrun_errors"});
  return port.is_active() && std::ranges::any_of(port.full_counters, [&](const Sample* full) {
           return std::ranges::count(kOfLink, full->labels["counter"]) > 0;
         });
}

}  // namespace

void counter_saturated(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const PortFacts* port : facts.ports) {
    std::vector<std::string_view> names;
    for (const Sample* full : port->full_counters) {
      if (!counts_traffic(full->labels["counter"])) names.push_back(full->labels["counter"]);
    }
    if (names.empty() || !port->is_active()) continue;
    found
        .add(*port, fmt::format("has saturated its {} counter{}", fmt::join(names, ", "),
                                names.size() > 1 ? "s" : ""))
        .extent = static_cast<double>(names.size());
  }
}

// A link that keeps dropping is often down just when we look, so its state does not matter.
void link_losses(const Facts& facts, const Policy& policy, Found& found) {
  if (!facts.uptime_seconds) return;
  const double uptime = *facts.uptime_seconds;
  const double daily = policy.link_losses_per_day * uptime / kDay;
  const Spares spares(facts, policy);
  for (const PortFacts* port : facts.ports) {
    // Each member of a bond has its own allowance.
    const size_t wires = port->link_losses ? 1 : std::max<size_t>(port->wires.size(), 1);
    const Number losses = port->link_losses ? port->link_losses : port->carrier_losses;
    if (losses <= (policy.boot_link_losses + daily) * static_cast<double>(wires)) continue;
    if (has_full_link_counter(*port) || spares.has(*port)) continue;
    found.add(*port, fmt::format("went down {} in {}", counted(*losses, "time"), time_text(uptime)))
        .extent = *losses;
  }
}

void link_recoveries(const Facts& facts, const Policy& policy, Found& found) {
  if (!facts.uptime_seconds) return;
  const double uptime = *facts.uptime_seconds;
  const double allowed = policy.boot_link_losses + policy.recoveries_per_day * uptime / kDay;
  for (const PortFacts* port : facts.ports) {
    if (port->recoveries <= allowed || !port->is_active() || has_full_link_counter(*port)) continue;
    found
        .add(*port, fmt::format("retrained {} in {}", counted(*port->recoveries, "time"),
                                time_text(uptime)))
        .extent = *port->recoveries;
  }
}

void link_errors(const Facts& facts, const Policy& policy, Found& found) {
  if (!facts.uptime_seconds) return;
  const double uptime = *facts.uptime_seconds;
  const double hours = std::max(1.0, std::ceil(uptime / kHour));
  for (const PortFacts* port : facts.ports) {
    if (!port->is_active() || has_full_link_counter(*port)) continue;
    for (const LinkError& error : kLinkErrors) {
      const Number count = port->*error.count;
      if (count <= policy.*error.per_hour * hours) continue;
      found.add(*port, fmt::format("had {} in {}", counted(*count, error.noun), time_text(uptime)))
          .extent = *count;
      break;
    }
  }
}

}  // namespace hca::find
