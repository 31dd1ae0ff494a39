#include <libmnl/libmnl.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <array>
#include <memory>

#include "collectors/kernel/live/guarded_room.h"
#include "collectors/kernel/live/live_kernel.h"
#include "collectors/kernel/netlink.h"

namespace hca {
namespace {

// The most that the kernel puts in a datagram. With less, a dump takes more batches, and each
// batch walks the objects from the start.
constexpr size_t kDatagramBytes = size_t{32} * 1024;

struct NetlinkSocket {
  std::unique_ptr<mnl_socket, decltype(&mnl_socket_close)> handle{nullptr, mnl_socket_close};
  alignas(nlmsghdr) std::array<char, kDatagramBytes> buffer;
};

}  // namespace

// Each request gets a new socket, so that an abandoned dump cannot leak into the next reply.
Result<Datagrams> request::Netlink::live(LiveKernel& kernel) const {
  if (auto own = kernel.expect_own_sysfs(); !own) return failure(own.error());
  // The kernel answers inside send and receive, so there is never anything to wait for.
  const auto socket = std::make_shared_for_overwrite<NetlinkSocket>();
  socket->handle.reset(mnl_socket_open2(protocol, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!socket->handle) return system_failure(errno);
  if (mnl_socket_sendto(socket->handle.get(), message.data(), message.size()) < 0) {
    return system_failure(errno);
  }
  return [socket]() -> Result<std::string_view> {
    auto& buffer = socket->buffer;
    const ssize_t size = mnl_socket_recvfrom(socket->handle.get(), buffer.data(), buffer.size());
    if (size >= 0) return std::string_view(buffer.data(), size);
    return errno == EAGAIN || errno == ENOSPC ? cut_short() : system_failure(errno);
  };
}

Result<std::string> request::Ethtool::live(LiveKernel& kernel) const {
  if (auto own = kernel.expect_own_sysfs(); !own) return failure(own.error());
  const auto room = guarded_room(command.size() + data_bytes);
  if (!room) return failure(room.error());
  command.copy(room->get(), command.size());
  const Fd socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!socket) return system_failure(errno);
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = room->get();
  if (::ioctl(socket.get(), SIOCETHTOOL, &request) != 0) return system_failure(errno);
  return std::string(room->get(), command.size() + data_bytes);
}

}  // namespace hca
