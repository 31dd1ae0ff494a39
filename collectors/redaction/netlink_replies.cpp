#include <linux/rtnetlink.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>

#include "collectors/kernel/rdma_netlink.h"
#include "collectors/redaction/rules.h"

namespace hca {
namespace {

using Bytes = std::span<char>;

Bytes within(std::string& datagram, std::string_view part) {
  return Bytes(datagram).subspan(part.data() - datagram.data(), part.size());
}

void replace(Bytes bytes, StandIns& stand_ins, StandIns::OfBytes stand_in) {
  std::ranges::copy((stand_ins.*stand_in)({bytes.data(), bytes.size()}), bytes.begin());
}

void blank(Bytes bytes, StandIns& /*stand_ins*/) { std::ranges::fill(bytes, '\0'); }

// A 64-bit number in the host's byte order.
template <StandIns::OfBytes stand_in>
void number(Bytes bytes, StandIns& stand_ins) {
  constexpr bool kReversed = std::endian::native == std::endian::little;
  if (kReversed) std::ranges::reverse(bytes);
  replace(bytes, stand_ins, stand_in);
  if (kReversed) std::ranges::reverse(bytes);
}

void socket_address(Bytes bytes, StandIns& stand_ins) {
  const auto address = plain_in<sockaddr_in6>({bytes.data(), bytes.size()});
  if (!address) return blank(bytes, stand_ins);
  if (address->sin6_family == AF_INET) {
    const Bytes ipv4 = bytes.subspan(offsetof(sockaddr_in, sin_addr), sizeof(in_addr));
    return replace(ipv4, stand_ins, &StandIns::ipv4);
  }
  // An InfiniBand address has its GID in the same place.
  const Bytes ipv6 = bytes.subspan(offsetof(sockaddr_in6, sin6_addr), sizeof(in6_addr));
  replace(ipv6, stand_ins, &StandIns::ipv6);
}

struct PrivateAttribute {
  uint16_t type;
  void (*redact)(Bytes payload, StandIns& stand_ins);
};

constexpr auto kPrivate = std::to_array<PrivateAttribute>({
    {RDMA_NLDEV_ATTR_NODE_GUID, number<&StandIns::identifier>},
    {RDMA_NLDEV_ATTR_SYS_IMAGE_GUID, number<&StandIns::identifier>},
    {RDMA_NLDEV_ATTR_SUBNET_PREFIX, number<&StandIns::subnet>},
    {RDMA_NLDEV_ATTR_RES_SRC_ADDR, socket_address},
    {RDMA_NLDEV_ATTR_RES_DST_ADDR, socket_address},
    {RDMA_NLDEV_ATTR_RES_RKEY, blank},
    {RDMA_NLDEV_ATTR_RES_LKEY, blank},
    {RDMA_NLDEV_ATTR_RES_IOVA, blank},
    {RDMA_NLDEV_ATTR_RES_LOCAL_DMA_LKEY, blank},
    {RDMA_NLDEV_ATTR_RES_UNSAFE_GLOBAL_RKEY, blank},
    // Each driver puts what it likes in these.
    {RDMA_NLDEV_ATTR_DRIVER, blank},
    {RDMA_NLDEV_ATTR_RES_RAW, blank},
});

// Each subnet becomes one stand-in address, so that interfaces that shared it still do.
void redact_address(std::string& datagram, std::string_view body, StandIns& stand_ins) {
  constexpr uint8_t kBits = 32;
  char& prefix_length = within(datagram, body)[offsetof(ifaddrmsg, ifa_prefixlen)];
  const auto bits = std::min(static_cast<uint8_t>(prefix_length), kBits);
  NetlinkAttributes(body, sizeof(ifaddrmsg)).for_each([&](uint16_t type, std::string_view payload) {
    if (type == IFA_LABEL) return;
    std::string subnet(payload);
    std::ranges::fill(within(datagram, payload), '\0');
    if (type != IFA_ADDRESS || subnet.size() != kBits / 8) return;
    for (size_t bit = bits; bit < kBits; ++bit)
      subnet[bit / 8] = static_cast<char>(subnet[bit / 8] & ~(0x80U >> (bit % 8)));
    std::ranges::copy(stand_ins.ipv4(subnet), within(datagram, payload).begin());
  });
  if (bits > 0) prefix_length = kBits;
}

}  // namespace

void redact_rdma_netlink(std::string& datagram, StandIns& stand_ins) {
  const auto redact = [&](uint16_t type, std::string_view payload) {
    const auto* known = std::ranges::find(kPrivate, type, &PrivateAttribute::type);
    if (known != kPrivate.end()) known->redact(within(datagram, payload), stand_ins);
  };
  // A table holds entries, and each entry holds attributes.
  const auto redact_table = [&](uint16_t type, std::string_view payload) {
    if (std::ranges::count(kObjectTypes, type, &ObjectType::table) == 0)
      return redact(type, payload);
    NetlinkAttributes(payload).for_each([&](uint16_t /*type*/, std::string_view entry) {
      NetlinkAttributes(entry).for_each(redact);
    });
  };
  std::string_view rest = datagram;
  while (const auto message = take_message(rest)) {
    if (message->type >= NLMSG_MIN_TYPE) NetlinkAttributes(message->payload).for_each(redact_table);
  }
}

void redact_route_netlink(std::string& datagram, StandIns& stand_ins) {
  std::string_view rest = datagram;
  while (const auto message = take_message(rest)) {
    const auto [type, body] = *message;
    if (type == RTM_NEWADDR && body.size() >= sizeof(ifaddrmsg)) {
      redact_address(datagram, body, stand_ins);
    } else if (type >= NLMSG_MIN_TYPE && type != RTM_GETDCB) {
      blank(within(datagram, body.substr(std::min(sizeof(rtmsg), body.size()))), stand_ins);
    }
  }
  if (rest.size() >= sizeof(nlmsghdr)) datagram.resize(datagram.size() - rest.size());
}

}  // namespace hca
