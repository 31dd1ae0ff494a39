// The check of each transceiver against the limits that it states itself.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "exporter/health/finders.h"

namespace hca::find {
namespace {

std::string celsius(double value) { return fmt::format("{:.1f} C", value); }
std::string volts(double value) { return fmt::format("{:.2f} V", value); }
std::string amperes(double value) { return fmt::format("{:.1f} mA", value * 1000); }
std::string watts(double value) {
  return value > 0 ? fmt::format("{:.1f} dBm", 10 * std::log10(value * 1000)) : "0 mW";
}

struct Measure {
  std::string_view prefix;  // of the reading's family, and of its limits'
  std::string_view name;
  std::string (*text)(double value);
};

constexpr auto kMeasures = std::to_array<Measure>({
    {"rdma_transceiver_receive_power_", "receive power", watts},
    {"rdma_transceiver_transmit_power_", "transmit power", watts},
    {"rdma_transceiver_bias_", "laser bias", amperes},
    {"rdma_transceiver_temperature_", "temperature", celsius},
    {"rdma_transceiver_voltage_", "voltage", volts},
});

// Empty if the reading is within its limits.
std::string breach_of(const Sample& reading, const Measure& measure, const Samples& limits) {
  const double value = reading.value.real();
  for (const Sample* limit : limits) {
    if (!limit->family->name.starts_with(measure.prefix)) continue;
    const double bound = limit->value.real();
    const bool is_low = limit->labels["bound"] == "low";
    if (is_low ? value >= bound : value <= bound) continue;
    if (limit->labels["interface"] != reading.labels["interface"]) continue;
    const std::string_view lane = reading.labels["lane"];
    return fmt::format("has an optic with {} {}{}{}, {} its limit of {}", measure.name,
                       measure.text(value), lane.empty() ? "" : " on lane ", lane,
                       is_low ? "below" : "above", measure.text(bound));
  }
  return "";
}

std::string first_breach(const PortFacts& port) {
  for (const Measure& measure : kMeasures) {
    for (const Sample* reading : port.optics) {
      if (!reading->family->name.starts_with(measure.prefix)) continue;
      if (auto what = breach_of(*reading, measure, port.optic_limits); !what.empty()) return what;
    }
  }
  return "";
}

}  // namespace

// The optic of a port that is not in use sees no light, which is no fault.
void optic_out_of_range(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const PortFacts* port : facts.ports) {
    if (port->optics.empty() || !port->is_active()) continue;
    if (const std::string what = first_breach(*port); !what.empty()) found.add(*port, what);
  }
}

}  // namespace hca::find
