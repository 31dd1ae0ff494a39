// Checks of each plug-in module against its own limits, and against the light that it once had.

#include <cmath>

#include "exporter/health/finders.h"
#include "model/words.h"

namespace hca::find {
namespace {

// Empty if the level is within its limits.
std::string breach_of(const Level& level) {
  for (const auto& [low, high] :
       {std::pair(level.low_alarm, level.high_alarm), {level.low_warning, level.high_warning}}) {
    const bool is_low = low && level.value < *low;
    if (!is_low && !(high && level.value > *high)) continue;
    return fmt::format("has an optic with {} {}{}, {} its limit of {}", level.quantity,
                       level_text(level.value, level.unit),
                       level.lane == 0 ? "" : fmt::format(" on lane {}", level.lane),
                       is_low ? "below" : "above",
                       level_text((is_low ? low : high).value_or(0), level.unit));
  }
  return "";
}

// Light says most about a link, and is measured last.
std::string worst_breach(const Port& port) {
  std::string worst;
  for (const Cable& cable : port.cables) {
    for (const Level& level : cable.levels) {
      std::string what = breach_of(level);
      if (!what.empty() && level.unit == "watts") return what;
      if (worst.empty()) worst = std::move(what);
    }
  }
  return worst;
}

}  // namespace

// The optic of a port that is not in use sees no light, which is no fault.
void optic_out_of_range(const Evidence& evidence, Found& found) {
  for (const JudgedPort& port : evidence.ports) {
    if (port->cables.empty() || !port->has_current_levels()) continue;
    if (const std::string what = worst_breach(*port); !what.empty()) found.add(port, what);
  }
  for (const JudgedAdapter& adapter : evidence.adapters) {
    const auto has_told = [](const Port& port) {
      return port.is_active() && !worst_breach(port).empty();
    };
    for (const Sensor& sensor : adapter->sensors) {
      if (!sensor.warning || sensor.celsius < sensor.warning ||
          std::ranges::any_of(adapter->ports, has_told))
        continue;
      found
          .add(adapter, "has its {} at {:g} C, and that warns at {:g} C", sensor.name,
               *sensor.celsius, *sensor.warning)
          .fix = "Check the airflow over the cage, or swap the optic.";
    }
  }
}

void light_faded(const Evidence& evidence, const JudgedPort& port, Found& found) {
  if (port.past == nullptr || port->cables.empty() || !port->has_current_levels()) return;
  const auto& first_light = port.past->signal->first_light;
  double most = evidence.policy.light_fade_decibels;
  const Level* worst = nullptr;
  for (const Cable& cable : port->cables) {
    for (const Level& level : cable.levels) {
      const auto first = first_light.find(light_key(*port, cable, level));
      if (first == first_light.end()) continue;
      // To a tenth, so that firmware's whole decibels compare as they should.
      const double decibels = std::round(100 * std::log10(first->second / level.value)) / 10;
      if (decibels > most) worst = &level;
      most = std::max(most, decibels);
    }
  }
  if (worst == nullptr) return;
  found
      .add(port, "has lost {:.1f} dB of {} on lane {}, which is now {}", most, worst->quantity,
           worst->lane, level_text(worst->value, worst->unit))
      .extent = most;
}

}  // namespace hca::find
