#include "collectors/port/ethernet_counters.h"

#include <utility>

namespace hca::ethernet {
namespace {

constexpr int kPriorities = 8;

void expand(std::string name, Series series, CounterNames& names) {
  const auto with = [&](size_t at, const std::string& text) {
    return std::string(name).replace(at, 3, text);
  };
  if (const size_t d = name.find("<d>"); d != std::string::npos) {
    for (const auto& [word, direction] : {std::pair("rx", "receive"), {"tx", "transmit"}}) {
      series.direction = direction;
      expand(with(d, word), series, names);
    }
  } else if (const size_t p = name.find("<p>"); p != std::string::npos) {
    for (int priority = 0; priority < kPriorities; ++priority) {
      series.priority = std::to_string(priority);
      expand(with(p, series.priority), series, names);
    }
  } else {
    names.emplace(std::move(name), std::move(series));
  }
}

}  // namespace

CounterNames counter_names(const DriverTable& drivers, std::string_view driver) {
  CounterNames names;
  const Driver& known = drivers.with(&Driver::bus_drivers, driver);
  if (!known.bus_drivers.starts_with(driver)) return names;
  for (const Statistic& row : known.statistics) {
    const std::string priority(row.family->labels.ends_with("priority") ? row.priority : "");
    expand(std::string(row.name), {row.family, row.direction, priority, row.units_per_second},
           names);
  }
  return names;
}

}  // namespace hca::ethernet
