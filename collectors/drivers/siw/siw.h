#pragma once

#include "collectors/core/driver.h"

namespace hca::siw {

inline const Driver kDriver{
    .name = "siw", .device_names = "siw*", .is_software = true, .header_bytes = 0};

}  // namespace hca::siw
