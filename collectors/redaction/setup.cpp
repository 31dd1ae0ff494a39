#include <linux/rtnetlink.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "base/text.h"
#include "collectors/kernel/netlink.h"
#include "collectors/redaction/rules.h"

namespace hca {
namespace {

std::span<char> within(std::string& datagram, std::string_view part) {
  return std::span(datagram).subspan(part.data() - datagram.data(), part.size());
}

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

void redact_route_netlink(std::string& datagram, StandIns& stand_ins) {
  nlmsghdr header{};
  for (size_t at = 0; at + sizeof header <= datagram.size(); at += NLMSG_ALIGN(header.nlmsg_len)) {
    std::memcpy(&header, &datagram[at], sizeof header);
    if (header.nlmsg_len < sizeof header || header.nlmsg_len > datagram.size() - at)
      return datagram.resize(at);
    const auto body =
        std::string_view(datagram).substr(at + sizeof header, header.nlmsg_len - sizeof header);
    if (header.nlmsg_type == RTM_NEWADDR && body.size() >= sizeof(ifaddrmsg)) {
      redact_address(datagram, body, stand_ins);
    } else if (header.nlmsg_type >= NLMSG_MIN_TYPE && header.nlmsg_type != RTM_GETDCB) {
      std::ranges::fill(within(datagram, body.substr(std::min(sizeof(rtmsg), body.size()))), '\0');
    }
  }
}

void redact_processor(std::string& text, StandIns& /*stand_ins*/) {
  auto words = split(text, " \t\n");
  std::erase_if(words, [](std::string_view word) { return !has_word("flags hypervisor", word); });
  std::string kept;
  for (const std::string_view word : words) kept.append(word).append(" ");
  text = kept;
}

void redact_gpu_driver(std::string& text, StandIns& /*stand_ins*/) {
  text = text.find("Open Kernel Module") == std::string::npos ? "Kernel Module\n"
                                                              : "Open Kernel Module\n";
}

}  // namespace hca
