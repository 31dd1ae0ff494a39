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
  constexpr int kLargestErrno = 4095;
  const auto status = plain_in<int>(payload);
  if (!status) return cut_short();
  if (*status < 0) return system_failure(*status < -kLargestErrno ? EIO : -*status);
  return {};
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

std::optional<NetlinkMessage> take_message(std::string_view& datagram) {
  const nlmsghdr header = plain_in<nlmsghdr>(datagram).value_or(nlmsghdr{});
  if (header.nlmsg_len < sizeof header || header.nlmsg_len > datagram.size()) return std::nullopt;
  const auto payload = datagram.substr(sizeof header, header.nlmsg_len - sizeof header);
  datagram.remove_prefix(std::min<size_t>(MNL_ALIGN(header.nlmsg_len), datagram.size()));
  return NetlinkMessage{header.nlmsg_type, payload};
}

tl::unexpected<Error> cut_short() { return failure("the kernel's reply was cut short"); }

NetlinkRequest::NetlinkRequest(int protocol, uint16_t type, uint16_t flags, std::string_view header)
    : protocol_(protocol), header_bytes_(header.size()) {
  nlmsghdr* message = mnl_nlmsg_put_header(bytes_);
  message->nlmsg_type = type;
  message->nlmsg_flags = NLM_F_REQUEST | flags;
  header.copy(static_cast<char*>(mnl_nlmsg_put_extra_header(message, header_bytes_)),
              header_bytes_);
}

// True if the datagram ends the reply. mnl_cb_run will not do: it ignores the error that
// NLMSG_DONE can carry, and so takes half a dump for a whole one.
Result<bool> NetlinkRequest::take_datagram(std::string_view bytes, const Take& take) {
  while (!bytes.empty()) {
    const auto message = take_message(bytes);
    if (!message) return cut_short();
    const auto [type, payload] = *message;
    if (type == NLMSG_DONE || type == NLMSG_ERROR)
      return status_in(payload).map([] { return true; });
    if (type < NLMSG_MIN_TYPE) continue;
    take(NetlinkAttributes(payload, header_bytes_));
    if ((get()->nlmsg_flags & NLM_F_DUMP) == 0) return true;
  }
  return false;
}

Result<void> NetlinkRequest::send(Kernel& kernel, const Take& take) {
  const auto deadline = Clock::now() + kLongestDump;
  const auto next = kernel.ask(request::Netlink{protocol_, {bytes_, get()->nlmsg_len}});
  if (!next) return failure(next.error());
  for (size_t count = 0; count < kMaxDumpDatagrams && Clock::now() < deadline; ++count) {
    const auto ended = (*next)().and_then([&](auto bytes) { return take_datagram(bytes, take); });
    if (!ended) return failure(ended.error());
    if (*ended) return {};
  }
  return failure("the kernel's list did not end within " + std::to_string(kMaxDumpDatagrams) +
                     " datagrams or " + format_duration(kLongestDump),
                 EFBIG);
}

Result<NetlinkRequest> generic_request(Kernel& kernel, const char* family, uint8_t command,
                                       uint16_t flags) {
  NetlinkRequest lookup(NETLINK_GENERIC, GENL_ID_CTRL, 0,
                        raw_bytes(genlmsghdr{CTRL_CMD_GETFAMILY, 1, 0}));
  mnl_attr_put_strz(lookup.get(), CTRL_ATTR_FAMILY_NAME, family);
  std::optional<uint16_t> id;
  const auto done = lookup.send(kernel, [&](const NetlinkAttributes& reply) {
    id = reply.number<uint16_t>(CTRL_ATTR_FAMILY_ID);
  });
  if (!id) return done ? system_failure(ENOENT) : failure(done.error());
  return NetlinkRequest(NETLINK_GENERIC, *id, flags, raw_bytes(genlmsghdr{command, 1, 0}));
}

}  // namespace hca
