#include <linux/netlink.h>
#include <netinet/in.h>
#include <rdma/rdma_netlink.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

#include "collectors/kernel/netlink.h"
#include "collectors/redaction/rules.h"

namespace hca {
namespace {

using Bytes = std::span<char>;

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
  sockaddr_in6 address{};
  if (bytes.size() < sizeof address) return blank(bytes, stand_ins);
  std::memcpy(&address, bytes.data(), sizeof address);
  if (address.sin6_family == AF_INET) {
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

// Each holds entries, and each entry holds attributes.
constexpr auto kTables =
    std::to_array<uint16_t>({RDMA_NLDEV_ATTR_RES_QP, RDMA_NLDEV_ATTR_RES_CM_ID,
                             RDMA_NLDEV_ATTR_RES_CQ, RDMA_NLDEV_ATTR_RES_MR, RDMA_NLDEV_ATTR_RES_PD,
                             RDMA_NLDEV_ATTR_RES_CTX, RDMA_NLDEV_ATTR_RES_SRQ});

}  // namespace

void redact_rdma_netlink(std::string& datagram, StandIns& stand_ins) {
  const auto redact = [&](uint16_t type, std::string_view payload) {
    const auto* known = std::ranges::find(kPrivate, type, &PrivateAttribute::type);
    if (known == kPrivate.end()) return;
    known->redact(Bytes(datagram).subspan(payload.data() - datagram.data(), payload.size()),
                  stand_ins);
  };
  const auto redact_table = [&](uint16_t type, std::string_view payload) {
    if (std::ranges::count(kTables, type) == 0) return redact(type, payload);
    NetlinkAttributes(payload).for_each([&](uint16_t /*type*/, std::string_view entry) {
      NetlinkAttributes(entry).for_each(redact);
    });
  };
  nlmsghdr header{};
  for (size_t at = 0; at + sizeof header <= datagram.size(); at += NLMSG_ALIGN(header.nlmsg_len)) {
    std::memcpy(&header, &datagram[at], sizeof header);
    if (header.nlmsg_len < sizeof header || header.nlmsg_len > datagram.size() - at) return;
    const std::string_view message(&datagram[at], header.nlmsg_len);
    if (header.nlmsg_type >= NLMSG_MIN_TYPE)
      NetlinkAttributes(message, sizeof header).for_each(redact_table);
  }
}

}  // namespace hca
