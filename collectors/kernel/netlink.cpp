#include "collectors/kernel/netlink.h"

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include <algorithm>
#include <cerrno>

#include "base/duration.h"

namespace hca {
namespace {

constexpr std::chrono::seconds kLongestDump{20};

// Calls `visit` with each attribute's type and payload, for as long as it returns true.
template <class Visit>
void walk(std::string_view bytes, Visit visit) {
  while (true) {
    const auto* attribute = reinterpret_cast<const nlattr*>(bytes.data());
    if (!mnl_attr_ok(attribute, static_cast<int>(bytes.size()))) return;
    const auto payload = bytes.substr(MNL_ATTR_HDRLEN, mnl_attr_get_payload_len(attribute));
    if (!visit(mnl_attr_get_type(attribute), payload)) return;
    bytes.remove_prefix(std::min<size_t>(MNL_ALIGN(attribute->nla_len), bytes.size()));
  }
}

Result<void> status_in(std::string_view payload) {
  int status = 0;
  if (payload.size() < sizeof status) return cut_short();
  std::memcpy(&status, payload.data(), sizeof status);
  constexpr int kLargestErrno = 4095;
  if (status < 0) return system_failure(status < -kLargestErrno ? EIO : -status);
  return {};
}

// True if the datagram ends the reply. mnl_cb_run will not do: it ignores the error that
// NLMSG_DONE can carry, and so takes half a dump for a whole one.
Result<bool> take_datagram(std::string_view bytes, bool dump,
                           const std::function<void(std::string_view)>& take) {
  while (!bytes.empty()) {
    const auto* message = reinterpret_cast<const nlmsghdr*>(bytes.data());
    if (bytes.size() < sizeof(nlmsghdr) || message->nlmsg_len < sizeof(nlmsghdr) ||
        message->nlmsg_len > bytes.size()) {
      return cut_short();
    }
    const auto payload = bytes.substr(sizeof(nlmsghdr), mnl_nlmsg_get_payload_len(message));
    if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR) {
      return status_in(payload).map([] { return true; });
    }
    if (message->nlmsg_type >= NLMSG_MIN_TYPE) {
      take(payload);
      if (!dump) return true;
    }
    bytes.remove_prefix(std::min<size_t>(MNL_ALIGN(message->nlmsg_len), bytes.size()));
  }
  return false;
}

}  // namespace

void NetlinkAttributes::for_each(
    const std::function<void(uint16_t, std::string_view)>& visit) const {
  walk(bytes_, [&](uint16_t type, std::string_view its_payload) {
    visit(type, its_payload);
    return true;
  });
}

std::optional<std::string_view> NetlinkAttributes::payload(uint16_t type) const {
  std::optional<std::string_view> found;
  walk(bytes_, [&](uint16_t its_type, std::string_view its_payload) {
    if (its_type == type) found = its_payload;
    return !found;
  });
  return found;
}

std::optional<std::string_view> NetlinkAttributes::text(uint16_t type) const {
  const auto bytes = payload(type);
  if (!bytes) return std::nullopt;
  return bytes->substr(0, bytes->find('\0'));
}

std::vector<NetlinkAttributes> NetlinkAttributes::every(uint16_t type) const {
  std::vector<NetlinkAttributes> found;
  for_each([&](uint16_t its_type, std::string_view its_payload) {
    if (its_type == type) found.emplace_back(its_payload);
  });
  return found;
}

NetlinkRequest::NetlinkRequest(uint16_t type, Kind kind) {
  nlmsghdr* header = mnl_nlmsg_put_header(bytes_);
  header->nlmsg_type = type;
  header->nlmsg_flags = NLM_F_REQUEST | (kind == Kind::kDump ? NLM_F_DUMP : 0);
}

tl::unexpected<Error> cut_short() { return failure("the kernel's reply was cut short"); }

Result<void> exchange(Kernel& kernel, int protocol, const nlmsghdr& request,
                      const std::function<void(std::string_view payload)>& take) {
  const auto deadline = Clock::now() + kLongestDump;
  const auto next = kernel.ask(
      request::Netlink{protocol, {reinterpret_cast<const char*>(&request), request.nlmsg_len}});
  if (!next) return failure(next.error());
  const bool dump = (request.nlmsg_flags & NLM_F_DUMP) != 0;
  for (size_t count = 0; count < kMaxDumpDatagrams && Clock::now() < deadline; ++count) {
    const auto ended = (*next)().and_then(
        [&](std::string_view bytes) { return take_datagram(bytes, dump, take); });
    if (!ended) return failure(ended.error());
    if (*ended) return {};
  }
  return failure("the kernel's list did not end within " + std::to_string(kMaxDumpDatagrams) +
                     " datagrams or " + format_duration(kLongestDump),
                 EFBIG);
}

Result<uint16_t> generic_family(Kernel& kernel, const char* name) {
  NetlinkRequest request = generic_request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
  mnl_attr_put_strz(request.get(), CTRL_ATTR_FAMILY_NAME, name);
  Result<uint16_t> family = system_failure(ENOENT);
  const auto done = generic_exchange(kernel, *request.get(), [&](const NetlinkAttributes& reply) {
    if (const auto id = reply.number<uint16_t>(CTRL_ATTR_FAMILY_ID)) family = *id;
  });
  return done.and_then([&] { return family; });
}

NetlinkRequest generic_request(uint16_t family, uint8_t command, NetlinkRequest::Kind kind) {
  NetlinkRequest request(family, kind);
  *static_cast<genlmsghdr*>(mnl_nlmsg_put_extra_header(request.get(), sizeof(genlmsghdr))) = {
      .cmd = command, .version = 1, .reserved = 0};
  return request;
}

Result<void> generic_exchange(Kernel& kernel, const nlmsghdr& request,
                              const std::function<void(const NetlinkAttributes&)>& take) {
  return exchange(kernel, NETLINK_GENERIC, request,
                  [&](std::string_view payload) { take(NetlinkAttributes(payload, GENL_HDRLEN)); });
}

}  // namespace hca
