#pragma once

#include <string_view>

#include "base/result.h"

namespace hca {

// In Unix seconds.
struct Period {
  double since, until;
};

// Each end is a time ago such as 2h, a time of day such as 03:00, a date with or without a time,
// RFC 3339, or Unix seconds. A time with no zone is local. An empty `until` is `now`, and an empty
// `since` is a day before `until`.
Result<Period> parse_period(std::string_view since, std::string_view until, double now);

}  // namespace hca
