#include "collectors/kernel/ethtool.h"

#include <libmnl/libmnl.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "base/fd.h"

namespace hca {
namespace {

constexpr uint32_t kMaxStatistics = 250'000;
constexpr int kAttempts = 3;

struct Unmap {
  size_t size;
  void operator()(void* start) const { ::munmap(start, size); }
};

template <class Command>
using Guarded = std::unique_ptr<Command, Unmap>;

// Older kernels write as many entries as they have by now, whatever the room. This room ends at a
// page that cannot be written, which turns an overflow into EFAULT.
template <class Command>
Result<Guarded<Command>> guarded(size_t data_bytes) {
  const auto page = static_cast<size_t>(::getpagesize());
  const size_t room = (sizeof(Command) + data_bytes + page - 1) / page * page;
  void* start = ::mmap(nullptr, room + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return system_failure(errno);
  Guarded<Command> command(static_cast<Command*>(start), Unmap{room + page});
  if (::mprotect(start, room, PROT_READ | PROT_WRITE) != 0) return system_failure(errno);
  return command;
}

std::string_view up_to_nul(const void* bytes, size_t size) {
  const auto* text = static_cast<const char*>(bytes);
  return {text, ::strnlen(text, size)};
}

Result<uint32_t> statistics_count(const EthtoolCall& call, const std::string& interface) {
  alignas(ethtool_sset_info) std::array<char, sizeof(ethtool_sset_info) + sizeof(uint32_t)> room{};
  auto* sets = reinterpret_cast<ethtool_sset_info*>(room.data());
  sets->cmd = ETHTOOL_GSSET_INFO;
  sets->sset_mask = 1U << ETH_SS_STATS;
  if (const auto done = call(interface, sets); !done) return failure(done.error());
  if (sets->sset_mask == 0) return system_failure(EOPNOTSUPP);
  if (sets->data[0] <= kMaxStatistics) return sets->data[0];
  return failure("more than " + std::to_string(kMaxStatistics) + " statistics", EFBIG);
}

// False if the number of statistics changed meanwhile, as it does when queues are added.
Result<bool> try_statistics(const EthtoolCall& call, const std::string& interface, uint32_t count,
                            const std::function<void(std::string_view, uint64_t)>& take) {
  const auto names = guarded<ethtool_gstrings>(size_t{count} * ETH_GSTRING_LEN);
  const auto values = guarded<ethtool_stats>(count * sizeof(uint64_t));
  if (!names || !values) return failure(names ? values.error() : names.error());
  (*names)->cmd = ETHTOOL_GSTRINGS;
  (*names)->string_set = ETH_SS_STATS;
  (*names)->len = count;
  (*values)->cmd = ETHTOOL_GSTATS;
  (*values)->n_stats = count;
  const auto done =
      call(interface, names->get()).and_then([&] { return call(interface, values->get()); });
  if (!done && done.error().code != EFAULT) return failure(done.error());
  if (!done || (*names)->len != count || (*values)->n_stats != count) return false;
  for (size_t i = 0; i < count; ++i) {
    take(up_to_nul((*names)->data + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN), (*values)->data[i]);
  }
  return true;
}

NetlinkRequest generic_request(uint16_t family, uint8_t command) {
  NetlinkRequest request(family, NetlinkRequest::Kind::kSingle);
  *static_cast<genlmsghdr*>(mnl_nlmsg_put_extra_header(request.get(), sizeof(genlmsghdr))) = {
      .cmd = command, .version = 1, .reserved = 0};
  return request;
}

Result<void> generic_exchange(const NetlinkTransport& transport, const nlmsghdr& request,
                              const std::function<void(const NetlinkAttributes&)>& take) {
  return exchange(transport, NETLINK_GENERIC, request, [&](std::string_view payload) {
    take(NetlinkAttributes(payload.substr(std::min(sizeof(genlmsghdr), payload.size()))));
  });
}

Result<uint16_t> ethtool_family(const NetlinkTransport& transport) {
  NetlinkRequest request = generic_request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
  mnl_attr_put_strz(request.get(), CTRL_ATTR_FAMILY_NAME, ETHTOOL_GENL_NAME);
  Result<uint16_t> family = system_failure(ENOENT);
  const auto done = generic_exchange(transport, *request.get(), [&](const auto& reply) {
    if (const auto id = reply.template number<uint16_t>(CTRL_ATTR_FAMILY_ID)) family = *id;
  });
  return done.and_then([&] { return family; });
}

}  // namespace

Result<void> call_ethtool(const std::string& interface, void* command) {
  const Fd socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!socket) return system_failure(errno);
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = static_cast<char*>(command);
  if (::ioctl(socket.get(), SIOCETHTOOL, &request) != 0) return system_failure(errno);
  return {};
}

Result<std::string> ethtool_bus_name(const EthtoolCall& call, const std::string& interface) {
  ethtool_drvinfo driver{};
  driver.cmd = ETHTOOL_GDRVINFO;
  return call(interface, &driver).map([&] {
    return std::string(up_to_nul(driver.bus_info, sizeof driver.bus_info));
  });
}

Result<void> ethtool_statistics(
    const EthtoolCall& call, const std::string& interface,
    const std::function<void(std::string_view name, uint64_t value)>& take) {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const auto steady = statistics_count(call, interface).and_then([&](uint32_t count) {
      return try_statistics(call, interface, count, take);
    });
    if (!steady) return failure(steady.error());
    if (*steady) return {};
  }
  return failure("the number of statistics keeps changing", EAGAIN);
}

Result<FecBlocks> ethtool_fec(const NetlinkTransport& transport, const std::string& interface) {
  FecBlocks blocks;
  const auto done = ethtool_family(transport).and_then([&](uint16_t family) {
    NetlinkRequest request = generic_request(family, ETHTOOL_MSG_FEC_GET);
    nlattr* header = mnl_attr_nest_start(request.get(), ETHTOOL_A_FEC_HEADER);
    mnl_attr_put_strz(request.get(), ETHTOOL_A_HEADER_DEV_NAME,
                      interface.substr(0, IFNAMSIZ - 1).c_str());
    mnl_attr_put_u32(request.get(), ETHTOOL_A_HEADER_FLAGS,
                     ETHTOOL_FLAG_STATS | ETHTOOL_FLAG_COMPACT_BITSETS);
    mnl_attr_nest_end(request.get(), header);
    return generic_exchange(transport, *request.get(), [&](const NetlinkAttributes& reply) {
      // Each is an array: the total, and then the lanes.
      const NetlinkAttributes counts = reply.nested(ETHTOOL_A_FEC_STATS);
      blocks = {counts.number<uint64_t>(ETHTOOL_A_FEC_STAT_CORRECTED),
                counts.number<uint64_t>(ETHTOOL_A_FEC_STAT_UNCORR)};
    });
  });
  if (done || done.error().code == EOPNOTSUPP || done.error().code == ENOENT) return blocks;
  return failure(done.error());
}

}  // namespace hca
