#include "collectors/kernel/ethtool.h"

#include <libmnl/libmnl.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <net/if.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>

namespace hca {
namespace {

constexpr uint32_t kMaxStatistics = 250'000;
constexpr int kAttempts = 3;

template <class Command>
Result<std::string> run(Kernel& kernel, const std::string& interface, const Command& command,
                        size_t data_bytes) {
  auto reply = kernel.ethtool(interface, {reinterpret_cast<const char*>(&command), sizeof command},
                              data_bytes);
  if (reply && reply->size() != sizeof command + data_bytes) return cut_short();
  return reply;
}

template <class Number>
Number number_at(const std::string& reply, size_t offset) {
  Number number;
  std::memcpy(&number, &reply[offset], sizeof number);
  return number;
}

std::string_view text_at(const std::string& reply, size_t offset, size_t size) {
  return {&reply[offset], ::strnlen(&reply[offset], size)};
}

Result<uint32_t> statistics_count(Kernel& kernel, const std::string& interface) {
  ethtool_sset_info sets{};
  sets.cmd = ETHTOOL_GSSET_INFO;
  sets.sset_mask = 1U << ETH_SS_STATS;
  const auto reply = run(kernel, interface, sets, sizeof(uint32_t));
  if (!reply) return failure(reply.error());
  if (number_at<uint64_t>(*reply, offsetof(ethtool_sset_info, sset_mask)) == 0) {
    return system_failure(EOPNOTSUPP);
  }
  if (const auto count = number_at<uint32_t>(*reply, sizeof sets); count <= kMaxStatistics)
    return count;
  return failure("more than " + std::to_string(kMaxStatistics) + " statistics", EFBIG);
}

// False if the number of statistics changed meanwhile, as it does when queues are added.
Result<bool> try_statistics(Kernel& kernel, const std::string& interface, uint32_t count,
                            const std::function<void(std::string_view, uint64_t)>& take) {
  ethtool_gstrings strings{};
  strings.cmd = ETHTOOL_GSTRINGS;
  strings.string_set = ETH_SS_STATS;
  strings.len = count;
  ethtool_stats stats{};
  stats.cmd = ETHTOOL_GSTATS;
  stats.n_stats = count;
  const auto names = run(kernel, interface, strings, size_t{count} * ETH_GSTRING_LEN);
  const auto values = names ? run(kernel, interface, stats, count * sizeof(uint64_t)) : names;
  if (!values && values.error().code != EFAULT) return failure(values.error());
  if (!values || number_at<uint32_t>(*names, offsetof(ethtool_gstrings, len)) != count ||
      number_at<uint32_t>(*values, offsetof(ethtool_stats, n_stats)) != count) {
    return false;
  }
  for (size_t i = 0; i < count; ++i) {
    take(text_at(*names, sizeof strings + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN),
         number_at<uint64_t>(*values, sizeof stats + i * sizeof(uint64_t)));
  }
  return true;
}

NetlinkRequest generic_request(uint16_t family, uint8_t command) {
  NetlinkRequest request(family, NetlinkRequest::Kind::kSingle);
  *static_cast<genlmsghdr*>(mnl_nlmsg_put_extra_header(request.get(), sizeof(genlmsghdr))) = {
      .cmd = command, .version = 1, .reserved = 0};
  return request;
}

Result<void> generic_exchange(Kernel& kernel, const nlmsghdr& request,
                              const std::function<void(const NetlinkAttributes&)>& take) {
  return exchange(kernel, NETLINK_GENERIC, request, [&](std::string_view payload) {
    take(NetlinkAttributes(payload.substr(std::min(sizeof(genlmsghdr), payload.size()))));
  });
}

Result<uint16_t> ethtool_family(Kernel& kernel) {
  NetlinkRequest request = generic_request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
  mnl_attr_put_strz(request.get(), CTRL_ATTR_FAMILY_NAME, ETHTOOL_GENL_NAME);
  Result<uint16_t> family = system_failure(ENOENT);
  const auto done = generic_exchange(kernel, *request.get(), [&](const auto& reply) {
    if (const auto id = reply.template number<uint16_t>(CTRL_ATTR_FAMILY_ID)) family = *id;
  });
  return done.and_then([&] { return family; });
}

}  // namespace

Result<std::string> ethtool_bus_name(Kernel& kernel, const std::string& interface) {
  ethtool_drvinfo driver{};
  driver.cmd = ETHTOOL_GDRVINFO;
  return run(kernel, interface, driver, 0).map([](const std::string& reply) {
    return std::string(text_at(reply, offsetof(ethtool_drvinfo, bus_info), ETHTOOL_BUSINFO_LEN));
  });
}

Result<void> ethtool_statistics(
    Kernel& kernel, const std::string& interface,
    const std::function<void(std::string_view name, uint64_t value)>& take) {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const auto steady = statistics_count(kernel, interface).and_then([&](uint32_t count) {
      return try_statistics(kernel, interface, count, take);
    });
    if (!steady) return failure(steady.error());
    if (*steady) return {};
  }
  return failure("the number of statistics keeps changing", EAGAIN);
}

Result<FecBlocks> ethtool_fec(Kernel& kernel, const std::string& interface) {
  FecBlocks blocks;
  const auto done = ethtool_family(kernel).and_then([&](uint16_t family) {
    NetlinkRequest request = generic_request(family, ETHTOOL_MSG_FEC_GET);
    nlattr* header = mnl_attr_nest_start(request.get(), ETHTOOL_A_FEC_HEADER);
    mnl_attr_put_strz(request.get(), ETHTOOL_A_HEADER_DEV_NAME,
                      interface.substr(0, IFNAMSIZ - 1).c_str());
    mnl_attr_put_u32(request.get(), ETHTOOL_A_HEADER_FLAGS,
                     ETHTOOL_FLAG_STATS | ETHTOOL_FLAG_COMPACT_BITSETS);
    mnl_attr_nest_end(request.get(), header);
    return generic_exchange(kernel, *request.get(), [&](const NetlinkAttributes& reply) {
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
