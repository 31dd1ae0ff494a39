#pragma once

#include <string_view>

#include "collectors/core/catalog.h"

namespace hca {

enum class Level { kDevice, kPort };

// For the reference page.
inline constexpr Family kPortHwCounters{
    "rdma_port_hw_<name>_total", Type::kCounter, "device port",
    "Each of the driver's own port counters. Gauges among them have no `_total`."};
inline constexpr Family kDeviceHwCounters{
    "rdma_device_hw_<name>_total", Type::kCounter, "device",
    "Each of the driver's own device counters. Gauges among them have no `_total`."};

// The family of a driver's own counter. Type and help depend on the name alone, so that drivers
// which share a name share a family.
Result<const Family*> hw_counter_family(Catalog& catalog, Level level,
                                        std::string_view driver_name);

}  // namespace hca
