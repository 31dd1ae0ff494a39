#pragma once

#include <netinet/in.h>

#include <optional>
#include <string>

#include "collectors/kernel/kernel.h"
#include "collectors/port/gid.h"

namespace hca::probe {

struct Gid {
  uint8_t index = 0;
  in6_addr address{};
  GidKind kind = GidKind::kEmpty;
  unsigned interface = 0;  // its index; 0 off Ethernet
  bool is_v2 = false;
};

// The GIDs of a RoCE port that can be sent from.
struct RoceGids {
  std::optional<Gid> routable;    // the one that a job would take: RoCE v2, and IPv4 before IPv6
  std::optional<Gid> link_local;  // RoCE v2, on the same interface or VLAN as that one
  std::optional<Gid> version_1;   // made of the MAC address, so that it needs no IP at all
};

// `port` is a port's directory in sysfs. This gives nothing for an empty slot.
std::optional<Gid> gid_at(Kernel& kernel, const std::string& port, uint8_t index);

RoceGids roce_gids(Kernel& kernel, const std::string& port);

}  // namespace hca::probe
