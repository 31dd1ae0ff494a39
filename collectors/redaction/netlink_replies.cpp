#include "collectors/redaction/netlink_replies.h"

#include <linux/netlink.h>
#include <netinet/in.h>
#include <rdma/rdma_netlink.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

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

// Messages and attributes are laid out alike: a header with the whole length, then the payload.
template <class Header, auto length, class Visit>
void for_each(Bytes bytes, Visit visit) {
  for (Header header; bytes.size() >= sizeof header;) {
    std::memcpy(&header, bytes.data(), sizeof header);
    const size_t size = header.*length;
    if (size < sizeof header || size > bytes.size()) return;
    visit(header, bytes.subspan(sizeof header, size - sizeof header));
    bytes = bytes.subspan(std::min<size_t>(NLA_ALIGN(size), bytes.size()));
  }
}

template <class Visit>
void for_each_attribute(Bytes bytes, Visit visit) {
  for_each<nlattr, &nlattr::nla_len>(bytes, [&](const nlattr& header, Bytes payload) {
    visit(static_cast<uint16_t>(header.nla_type & NLA_TYPE_MASK), payload);
  });
}

}  // namespace

void redact_rdma_netlink(std::string& datagram, StandIns& stand_ins) {
  const auto redact = [&](uint16_t type, Bytes payload) {
    const auto* known = std::ranges::find(kPrivate, type, &PrivateAttribute::type);
    if (known != kPrivate.end()) known->redact(payload, stand_ins);
  };
  const auto redact_entry = [&](uint16_t /*type*/, Bytes entry) {
    for_each_attribute(entry, redact);
  };
  for_each<nlmsghdr, &nlmsghdr::nlmsg_len>(datagram, [&](const nlmsghdr& header, Bytes message) {
    if (header.nlmsg_type < NLMSG_MIN_TYPE) return;
    for_each_attribute(message, [&](uint16_t type, Bytes payload) {
      const bool is_table = std::ranges::count(kTables, type) > 0;
      is_table ? for_each_attribute(payload, redact_entry) : redact(type, payload);
    });
  });
}

}  // namespace hca
