// The check of each plug-in module against the limits that it states itself.

#include <fmt/format.h>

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
    if (!port->has_current_levels()) continue;
    if (const std::string what = worst_breach(*port.port); !what.empty()) found.add(port, what);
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
          .add(adapter, fmt::format("has its {} at {:g} C, and that warns at {:g} C", sensor.name,
                                    *sensor.celsius, *sensor.warning))
          .fix = "Check the airflow over the cage, or swap the optic.";
    }
  }
}

}  // namespace hca::find
