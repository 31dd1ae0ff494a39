#include "exporter/config/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "base/numbers.h"
#include "base/text.h"

namespace hca {

Result<Address> parse_address(std::string_view text) {
  const auto refuse = [] {
    return failure(
        "expected an IP address and a port, such as :9791, 127.0.0.1:9791 or [::1]:9791");
  };
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return refuse();
  const auto port = parse_decimal(text.substr(colon + 1));
  if (!port || *port > UINT16_MAX) return refuse();
  std::string host(text.substr(0, colon));
  if (host.empty()) return Address{"", static_cast<uint16_t>(*port)};

  if (host == "localhost") host = "127.0.0.1";
  const int family = host.starts_with('[') && host.ends_with(']') ? AF_INET6 : AF_INET;
  if (family == AF_INET6) host = host.substr(1, host.size() - 2);
  in6_addr bytes{};
  if (::inet_pton(family, host.c_str(), &bytes) != 1) return refuse();
  std::array<char, INET6_ADDRSTRLEN> shortest{};
  return Address{::inet_ntop(family, &bytes, shortest.data(), shortest.size()),
                 static_cast<uint16_t>(*port)};
}

Result<std::vector<Address>> parse_addresses(std::string_view text) {
  std::vector<Address> addresses;
  for (const std::string_view item : split(text, ",")) {
    const auto address = parse_address(trim(item));
    if (!address) return failure(address.error());
    if (address->port != 0 && std::ranges::count(addresses, address->text(), &Address::text) > 0) {
      return failure("expected each address only once");
    }
    addresses.push_back(*address);
  }
  if (addresses.empty()) return failure("expected at least one address, such as :9791");
  return addresses;
}

}  // namespace hca
