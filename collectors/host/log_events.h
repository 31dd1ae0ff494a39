#pragma once

#include <optional>
#include <string_view>

#include "collectors/core/driver.h"

namespace hca {

struct LoggedEvent {
  std::string_view device;  // as the kernel tags it: 0000:3b:00.0, mlx5_core.sf.2 or mlx5_0
  std::string_view words;   // of the LogEvent that it matches
};

// What a record of /dev/kmsg tells of, if the kernel wrote it about a device and we know the words.
std::optional<LoggedEvent> parse_log_record(const DriverTable& drivers, std::string_view record);

}  // namespace hca
