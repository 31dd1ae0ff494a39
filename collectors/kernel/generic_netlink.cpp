#include "collectors/kernel/generic_netlink.h"

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include <algorithm>
#include <cerrno>

namespace hca {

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
  return exchange(kernel, NETLINK_GENERIC, request, [&](std::string_view payload) {
    take(NetlinkAttributes(payload.substr(std::min(sizeof(genlmsghdr), payload.size()))));
  });
}

}  // namespace hca
