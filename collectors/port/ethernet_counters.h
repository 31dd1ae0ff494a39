#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "collectors/core/driver.h"

namespace hca::ethernet {

// Where one of a driver's statistics goes. Several that go to one place are summed.
struct Series {
  const Family* family;
  std::string_view direction;
  std::string priority;
  double units_per_second;  // 0 unless it is a time

  bool operator<(const Series& other) const {
    return std::tie(family->name, direction, priority) <
           std::tie(other.family->name, other.direction, other.priority);
  }
};

// By the name that `ethtool -S` prints. Empty for a driver that we have no table for.
using CounterNames = std::map<std::string, Series, std::less<>>;
CounterNames counter_names(const DriverTable& drivers, std::string_view driver);

}  // namespace hca::ethernet
