#pragma once

#include <optional>
#include <string_view>

#include "base/duration.h"

namespace hca {

// systemd's notification protocol, which is one datagram. libsystemd would do the same, but with
// the six libraries that it loads it takes a megabyte of memory.

// Does nothing unless a service manager is listening.
void notify_service_manager(std::string_view state);

// How long it waits for WATCHDOG=1, if it does.
std::optional<Duration> watchdog_timeout();

}  // namespace hca
