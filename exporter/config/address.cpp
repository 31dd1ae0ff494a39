#include "exporter/config/address.h"

#include <arpa/inet.h>

#include "base/numbers.h"

namespace hca {

Result<Address> parse_address(std::string_view text) {
  if (text.starts_with('[')) return failure("expected an IPv4 address: IPv6 is not supported");
  const auto refuse = [] {
    return failure("expected an IPv4 address and a port, such as :9791 or 127.0.0.1:9791");
  };
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return refuse();
  std::string host(text.substr(0, colon));
  if (host.empty()) host = "0.0.0.0";
  if (host == "localhost") host = "127.0.0.1";
  const auto port = parse_decimal(text.substr(colon + 1));
  in_addr parsed{};
  if (!port || *port > UINT16_MAX || ::inet_pton(AF_INET, host.c_str(), &parsed) != 1) {
    return refuse();
  }
  return Address{host, static_cast<uint16_t>(*port)};
}

}  // namespace hca
