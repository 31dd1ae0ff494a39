#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/collector.h"

namespace hca::hns {

struct Stat {
  std::string name;
  uint64_t value;

  bool operator==(const Stat&) const = default;
};

// A line of sw_stat: "ceqe                 --- 18233412".
Result<Stat> parse_stat_line(std::string_view line);

// A target for each debugfs directory, as DebugMatching::finish describes.
std::vector<Target> targets(const Survey& survey);

Collector stats_collector();

}  // namespace hca::hns
