#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collectors/kernel/kernel.h"

namespace hca {

// One 16-bit register of a PCI capability.
struct PciRegister {
  bool is_extended;
  uint16_t capability;
  uint16_t offset;
};

inline constexpr PciRegister kDeviceControl{false, 0x10, 8};
inline constexpr PciRegister kAcsControl{true, 0x0d, 6};
inline constexpr PciRegister kAtsControl{true, 0x0f, 6};

// Empty if the function in that sysfs directory has no such capability. Without CAP_SYS_ADMIN the
// error is EPERM. Only the words on the way are read, since each is a request to the device.
Result<std::optional<uint16_t>> read_register(Kernel& kernel, const std::string& function,
                                              PciRegister wanted);

}  // namespace hca
