#pragma once

#include <netinet/in.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectors/kernel/kernel.h"

// Questions to the network stack. They only read, and need no privilege.
namespace hca {

// The IPv4 subnet of one of an interface's addresses.
struct Subnet {
  std::string interface;
  uint32_t address, mask;  // in the host's byte order

  [[nodiscard]] bool overlaps(const Subnet& other) const {
    return ((address ^ other.address) & mask & other.mask) == 0;
  }
};

Result<std::vector<Subnet>> ipv4_subnets(Kernel& kernel);

// Whether any IPv4 rule chooses a routing table by the source address.
Result<bool> routes_by_source(Kernel& kernel);

// Whether a packet from that interface and address goes to a router. IPv4 addresses are mapped.
Result<bool> leads_to_gateway(Kernel& kernel, uint32_t interface, const in6_addr& from,
                              const in6_addr& to);

// An interface's data center bridging. Asking holds the RTNL lock, and costs firmware commands.
struct Bridging {
  std::optional<uint8_t> pfc_priorities;  // a bit for each
  std::optional<bool> trusts_dscp;
};

// EOPNOTSUPP if the driver has none.
Result<Bridging> bridging_of(Kernel& kernel, const std::string& interface);

}  // namespace hca
