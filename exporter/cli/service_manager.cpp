#include "exporter/cli/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>

#include "base/environment.h"
#include "base/fd.h"
#include "base/numbers.h"

namespace hca {

void notify_service_manager(std::string_view state) {
  const std::string_view path = environment("NOTIFY_SOCKET");
  if (path.empty()) return;
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  const size_t length = path.copy(address.sun_path, sizeof address.sun_path);
  if (path.starts_with('@')) address.sun_path[0] = '\0';  // the abstract namespace
  const Fd socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ::sendto(socket.get(), state.data(), state.size(), 0, reinterpret_cast<sockaddr*>(&address),
           offsetof(sockaddr_un, sun_path) + length);
}

std::optional<Duration> watchdog_timeout() {
  const uint64_t microseconds = parse_decimal(environment("WATCHDOG_USEC")).value_or(0);
  if (microseconds == 0) return std::nullopt;
  return Duration(microseconds / 1000);
}

}  // namespace hca
