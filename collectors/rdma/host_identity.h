#pragma once

#include "collectors/core/collector.h"

namespace hca {

// These serve the findings and the status page. As in Prometheus, a name that starts with two
// underscores is for internal use, and is never exported.
inline constexpr Family kHostInfo{"__host_info", Type::kInfo, "name", "The host's name."};
inline constexpr Family kHostUptime{"__host_uptime_seconds", Type::kGauge, "",
                                    "Time since the host booted."};

Collector host_collector();

}  // namespace hca
