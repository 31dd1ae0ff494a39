#include "collectors/kernel/route_netlink.h"

#include <libmnl/libmnl.h>
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

#include "base/text.h"
#include "collectors/kernel/netlink.h"

namespace hca {

Result<std::vector<Subnet>> ipv4_subnets(Kernel& kernel) {
  NetlinkRequest request(NETLINK_ROUTE, RTM_GETADDR, NLM_F_DUMP,
                         raw_bytes(ifaddrmsg{AF_INET, 0, 0, 0, 0}));
  std::vector<Subnet> subnets;
  const auto take = [&](const NetlinkAttributes& attributes) {
    constexpr int kBits = 32;
    const int prefix = attributes.header<ifaddrmsg>().ifa_prefixlen;
    const auto address = attributes.number<uint32_t>(IFA_ADDRESS);
    std::string_view label = attributes.text(IFA_LABEL).value_or("");
    if (!address || prefix == 0 || prefix > kBits) return;
    // The label of an alias is the interface's name, a colon and anything.
    subnets.push_back(
        {std::string(take_until(label, ':')), ntohl(*address), UINT32_MAX << (kBits - prefix)});
  };
  return request.send(kernel, take).map([&] { return std::move(subnets); });
}

// A rule's header is laid out as a route's.
Result<bool> routes_by_source(Kernel& kernel) {
  rtmsg header{};
  header.rtm_family = AF_INET;
  NetlinkRequest request(NETLINK_ROUTE, RTM_GETRULE, NLM_F_DUMP, raw_bytes(header));
  bool has_one = false;
  const auto take = [&](const NetlinkAttributes& rule) {
    has_one = has_one || rule.header<rtmsg>().rtm_src_len > 0;
  };
  return request.send(kernel, take).map([&] { return has_one; });
}

Result<bool> leads_to_gateway(Kernel& kernel, uint32_t interface, const in6_addr& from,
                              const in6_addr& to) {
  const size_t size = IN6_IS_ADDR_V4MAPPED(&to) ? sizeof(in_addr) : sizeof(in6_addr);
  rtmsg header{};
  header.rtm_family = size == sizeof(in_addr) ? AF_INET : AF_INET6;
  header.rtm_src_len = header.rtm_dst_len = 8 * size;
  NetlinkRequest request(NETLINK_ROUTE, RTM_GETROUTE, 0, raw_bytes(header));
  mnl_attr_put(request.get(), RTA_SRC, size, std::end(from.s6_addr) - size);
  mnl_attr_put(request.get(), RTA_DST, size, std::end(to.s6_addr) - size);
  mnl_attr_put_u32(request.get(), RTA_OIF, interface);
  bool has_gateway = false;
  const auto take = [&](const NetlinkAttributes& route) {
    has_gateway = route.header<rtmsg>().rtm_type == RTN_UNICAST &&
                  (route.payload(RTA_GATEWAY) || route.payload(RTA_VIA));
  };
  return request.send(kernel, take).map([&] { return has_gateway; });
}

Result<Bridging> bridging_of(Kernel& kernel, const std::string& interface) {
  constexpr size_t kLongestName = 15;
  if (interface.size() > kLongestName) return system_failure(ENODEV);
  NetlinkRequest request(NETLINK_ROUTE, RTM_GETDCB, 0,
                         raw_bytes(dcbmsg{AF_UNSPEC, DCB_CMD_IEEE_GET, 0}));
  mnl_attr_put_strz(request.get(), DCB_ATTR_IFNAME, interface.c_str());
  Bridging bridging;
  const auto take = [&](const NetlinkAttributes& attributes) {
    const NetlinkAttributes ieee = attributes.nested(DCB_ATTR_IEEE);
    const std::string_view pfc = ieee.payload(DCB_ATTR_IEEE_PFC).value_or("");
    if (pfc.size() > offsetof(ieee_pfc, pfc_en))
      bridging.pfc_priorities = pfc[offsetof(ieee_pfc, pfc_en)];
    if (!ieee.payload(DCB_ATTR_IEEE_APP_TABLE)) return;
    // Drivers trust DSCP for as long as any is mapped to a priority.
    bridging.trusts_dscp = false;
    ieee.nested(DCB_ATTR_IEEE_APP_TABLE).for_each([&](uint16_t /*type*/, std::string_view entry) {
      if (entry.starts_with(static_cast<char>(IEEE_8021QAZ_APP_SEL_DSCP)))
        bridging.trusts_dscp = true;
    });
  };
  return request.send(kernel, take).map([&] { return bridging; });
}

}  // namespace hca
