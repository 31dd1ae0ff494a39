#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace hca {

struct Address {
  std::string host;   // an IP address in its shortest form; empty for all, IPv4 and IPv6
  uint16_t port = 0;  // 0 lets the kernel choose

  [[nodiscard]] bool is_ipv6() const { return host.find(':') != std::string::npos; }
  [[nodiscard]] bool is_loopback() const { return host.starts_with("127.") || host == "::1"; }
  [[nodiscard]] std::string text() const {
    return (is_ipv6() ? "[" + host + "]" : host) + ":" + std::to_string(port);
  }
};

// ":9791", "192.0.2.1:9791", "[::1]:9791" or "localhost:9791".
Result<Address> parse_address(std::string_view text);

// One or more of those, separated by commas.
Result<std::vector<Address>> parse_addresses(std::string_view text);

}  // namespace hca
