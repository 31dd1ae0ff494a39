#pragma once

#include <array>
#include <string_view>

namespace hca {

enum class Role {
  kPhysical,
  kVirtual,  // also when seen from inside a guest
  kSubfunction,
  kPlanes,  // it only manages the planes of another device's port
  kSoftware,
  kManagement,  // it only manages NVSwitches
};

// In the order of Role.
inline constexpr auto kRoleNames = std::to_array<std::string_view>(
    {"physical", "virtual", "subfunction", "planes", "software", "management"});

}  // namespace hca
