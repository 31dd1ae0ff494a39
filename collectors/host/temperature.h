#pragma once

#include <string_view>

#include "collectors/core/collector.h"

namespace hca {

struct Temperature {
  double celsius;
  double critical;
};

// hfi1's `tempsense`: the reading, its low, high and critical limits, and three flags.
Result<Temperature> parse_tempsense(std::string_view text);

}  // namespace hca
