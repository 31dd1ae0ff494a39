#pragma once

#include <netinet/in.h>

#include <optional>
#include <span>
#include <vector>

#include "collectors/kernel/kernel.h"
#include "collectors/port/gid.h"
#include "exporter/probe/verbs.h"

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

// How the packets are marked. Without a choice, each is what a job would usually take.
struct Choices {
  std::optional<uint8_t> gid_index;
  std::optional<uint16_t> pkey;
  uint8_t service_level = 0, traffic_class = 0;

  [[nodiscard]] bool has_class() const { return service_level != 0 || traffic_class != 0; }
};

struct QueueShape {
  ibv_qp_type type;
  size_t bytes;  // of memory
  int access;    // to that
  size_t pairs;
  uint32_t sends, receives;  // of each pair
  int completions;
};

// Queue pairs that share their completions and some registered memory. Its pages are on the NUMA
// node of the thread that made it.
struct Queues {
  std::shared_ptr<char> pages;
  Owned<ibv_mr> registration;
  Owned<ibv_cq> completions;
  std::vector<Owned<ibv_qp>> pairs;

  [[nodiscard]] std::span<char> bytes() const { return {pages.get(), registration->length}; }
  [[nodiscard]] ibv_sge piece(size_t offset, uint32_t size) const {
    return {reinterpret_cast<uintptr_t>(pages.get() + offset), size, registration->lkey};
  }
};

// An open port. It must outlive whatever is made with it.
struct Endpoint {
  struct Place {
    ibv_device* device;
    uint8_t port;
    std::string protocol;
    std::string path;  // the port's, in sysfs

    [[nodiscard]] bool has_lids() const { return protocol == "ib" || protocol == "opa"; }
    // EFA has no reliable connections in plain verbs.
    [[nodiscard]] bool has_connections() const { return has_lids() || protocol == "roce"; }
  };

  // The error has the code ENOENT if the port lacks an address or a key that it needs.
  static Result<std::shared_ptr<Endpoint>> open(const Verbs& verbs, Kernel& kernel, Place place,
                                                const Choices& choices);

  [[nodiscard]] Result<Queues> queues(const QueueShape& shape) const;
  // Sets the state that `attributes` name, and those of them that are in `mask`.
  [[nodiscard]] Result<void> move(ibv_qp* pair, ibv_qp_attr attributes, int mask) const;

  [[nodiscard]] uint32_t mtu_bytes() const { return 128U << state.active_mtu; }

  const Verbs& verbs;
  Place place;
  Choices choices;
  Owned<ibv_context> context{};
  Owned<ibv_pd> domain{};
  ibv_port_attr state{};
  uint16_t pkey_index = 0;
  Gid gid{};        // the chosen one, or else the best
  Gid looped{};     // the one by which it reaches itself
  RoceGids roce{};  // empty if one was chosen
};

}  // namespace hca::probe
