#pragma once

#include "base/settings.h"

// Flags that several commands take, and that the settings file does not have.
namespace hca::flag {

inline constexpr Setting kConfigFile{"config.file", SettingKind::kPath, "",
                                     "A YAML file of settings; flags win over it"};
inline constexpr Setting kFormat{"format", SettingKind::kText, "text", "The format of the report",
                                 "text json"};
inline constexpr Setting kReplay{"replay", SettingKind::kPath, "",
                                 "Read this recording instead of the host"};

}  // namespace hca::flag
