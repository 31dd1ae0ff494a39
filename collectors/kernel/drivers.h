#pragma once

#include <string>
#include <string_view>

namespace hca {

// The RDMA driver behind a bus driver: `ice` gives `irdma`. An unknown one keeps its own name.
std::string driver_behind(std::string_view bus_driver);

// A guess from the kernel's default device names, for a device with no driver link. May be empty.
std::string driver_by_device_name(std::string_view device_name);

}  // namespace hca
