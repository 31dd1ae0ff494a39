#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace hca {

struct Address {
  std::string host;   // an IPv4 address; 0.0.0.0 for every interface
  uint16_t port = 0;  // 0 lets the kernel choose

  [[nodiscard]] bool is_loopback() const { return host.starts_with("127."); }
  [[nodiscard]] std::string text() const { return host + ":" + std::to_string(port); }
};

// ":9791", "192.0.2.1:9791" or "localhost:9791".
Result<Address> parse_address(std::string_view text);

}  // namespace hca
