#pragma once

#include <arpa/inet.h>

#include <string>
#include <string_view>

#include "base/result.h"

namespace hca {

enum class GidKind { kEmpty, kLinkLocal, kIpv4, kIpv6 };

// What kind of address a file in gids/ holds.
inline Result<GidKind> parse_gid_kind(std::string_view text) {
  in6_addr address{};
  if (::inet_pton(AF_INET6, std::string(text).c_str(), &address) != 1) {
    // The text is not quoted, since it may be part of an address.
    return failure("expected a GID such as fe80:0000:0000:0000:0002:c903:0001:0203");
  }
  if (IN6_IS_ADDR_UNSPECIFIED(&address)) return GidKind::kEmpty;
  if (IN6_IS_ADDR_LINKLOCAL(&address)) return GidKind::kLinkLocal;
  if (!IN6_IS_ADDR_V4MAPPED(&address)) return GidKind::kIpv6;
  const bool self_assigned = address.s6_addr[12] == 169 && address.s6_addr[13] == 254;
  return self_assigned ? GidKind::kLinkLocal : GidKind::kIpv4;
}

}  // namespace hca
