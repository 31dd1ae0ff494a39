#include "exporter/probe/gids.h"

#include <net/if.h>
#include <sys/socket.h>

#include <vector>

#include "base/fd.h"

namespace hca::probe {
namespace {

// A port has a link-local GID made of its MAC address even where the interface has another
// link-local address, or none. Nothing would answer for that one.
bool is_assigned(const Gid& gid) {
  const Fd socket(::socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_in6 local{};
  local.sin6_family = AF_INET6;
  local.sin6_addr = gid.address;
  local.sin6_scope_id = gid.interface;
  return socket && ::bind(socket.get(), reinterpret_cast<sockaddr*>(&local), sizeof local) == 0;
}

// The kernel fills the lowest free slot, so a long gap is the end.
std::vector<Gid> gid_table(Kernel& kernel, const std::string& port) {
  constexpr int kLongestGap = 16;
  std::vector<Gid> table;
  for (int index = 0, gap = 0; index <= UINT8_MAX && gap < kLongestGap; ++index, ++gap) {
    if (const auto gid = gid_at(kernel, port, index)) {
      table.push_back(*gid);
      gap = 0;
    }
  }
  return table;
}

}  // namespace

std::optional<Gid> gid_at(Kernel& kernel, const std::string& port, uint8_t index) {
  const std::string slot = std::to_string(index);
  const std::string text = kernel.text_or_empty(port + "/gids/" + slot);
  Gid gid{.index = index, .kind = parse_gid_kind(text).value_or(GidKind::kEmpty)};
  if (gid.kind == GidKind::kEmpty) return std::nullopt;
  ::inet_pton(AF_INET6, text.c_str(), &gid.address);
  gid.interface = ::if_nametoindex(kernel.text_or_empty(port + "/gid_attrs/ndevs/" + slot).c_str());
  gid.is_v2 = kernel.text_or_empty(port + "/gid_attrs/types/" + slot) == "RoCE v2";
  return gid;
}

RoceGids roce_gids(Kernel& kernel, const std::string& port) {
  const std::vector<Gid> table = gid_table(kernel, port);
  RoceGids gids;
  for (const GidKind kind : {GidKind::kIpv4, GidKind::kIpv6}) {
    for (const Gid& gid : table) {
      if (!gids.routable && gid.is_v2 && gid.kind == kind) gids.routable = gid;
    }
  }
  for (const Gid& gid : table) {
    if (!IN6_IS_ADDR_LINKLOCAL(&gid.address)) continue;
    if (gids.routable && gid.interface != gids.routable->interface) continue;
    if (!gid.is_v2 && !gids.version_1) gids.version_1 = gid;
    if (gid.is_v2 && !gids.link_local && is_assigned(gid)) gids.link_local = gid;
  }
  return gids;
}

}  // namespace hca::probe
