#pragma once

#include <string_view>

#include "exporter/health/policy.h"

namespace hca::remote {

// What an event or a counter says about where a fault is. The likeliest cause comes first.
enum class Sign {
  kLoss,     // a link, an adapter or the whole host stopped carrying traffic
  kUpset,    // something that interrupts traffic, or may
  kDamage,   // physical errors, which are a cause when there are many
  kSymptom,  // what a fault elsewhere does to a healthy port
  kNone,
};

// `name` is that of an event or a counter.
Sign sign_of(std::string_view name);

// For kDamage: how many in an hour are too many.
double hourly_limit(std::string_view name, const Policy& policy);

}  // namespace hca::remote
