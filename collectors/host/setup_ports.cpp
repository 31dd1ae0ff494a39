// Partition keys, and what makes Ethernet lossless.
#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "collectors/discovery/netdev.h"
#include "collectors/host/setup.h"
#include "collectors/kernel/route_netlink.h"
#include "model/families/setup.h"
#include "model/pkey.h"

namespace hca::setup {
namespace {

constexpr unsigned kPriorities = 8;

void read_pkey_table(Kernel& kernel, const std::string& port, const Labels& labels, bool wants_all,
                     Batch& batch) {
  const auto is_active = [&] { return kernel.text_or_empty(port + "/state").starts_with("4:"); };
  std::set<uint16_t> keys;
  size_t slots = 1;
  for (size_t slot = 0; slot < slots; ++slot) {
    const std::string path = fmt::format("{}/pkeys/{}", port, slot);
    const auto key = kernel.read_text(path).and_then(parse_hex);
    if (!key && key.error().code != ENOENT) batch.read_error(path, key.error());
    if (!key) return;
    if (partition_of(*key) != 0 && keys.insert(*key).second)
      batch.add(family::kPortPkeyInfo, labels.with("pkey", pkey_text(*key)), 1);
    if (!keys.empty() && !wants_all) return;
    if (slot > 0) continue;
    // Until the port is active, the table is not yet what the subnet manager will make it.
    slots = is_active() ? kernel.names_or_empty(port + "/pkeys").size() : 0;
    if (slots == 0) return;
  }
  batch.add(family::kPortPkeys, labels, keys.size());
}

std::string priorities_text(unsigned mask) {
  std::vector<unsigned> priorities;
  for (unsigned priority = 0; priority < kPriorities; ++priority) {
    if (((mask >> priority) & 1U) != 0) priorities.push_back(priority);
  }
  return priorities.empty() ? "none" : fmt::format("{}", fmt::join(priorities, ","));
}

std::optional<std::string> ecn_priorities(Kernel& kernel, const WireOfPort& wire,
                                          std::string_view role, Batch& batch) {
  unsigned mask = 0;
  for (unsigned priority = 0; priority < kPriorities; ++priority) {
    const std::string path = fmt::format("{}/ecn/{}/enable/{}", wire.path, role, priority);
    const auto is_on = kernel.read_text(path).and_then(parse_decimal);
    if (!is_on && is_on.error().code != ENOENT) batch.note(problem_from(path, is_on.error()));
    if (!is_on) return std::nullopt;
    if (*is_on != 0) mask |= 1U << priority;
  }
  return priorities_text(mask);
}

void read_bridging(Kernel& kernel, const WireOfPort& wire, const Labels& labels, Batch& batch) {
  const auto bridging = bridging_of(kernel, wire.interface);
  if (!bridging) {
    const int code = bridging.error().code;
    if (code == EOPNOTSUPP || code == ENODEV || code == kNotThisKernel) return;
    return batch.note(problem_from("flow control of " + wire.interface, bridging.error()));
  }
  if (bridging->pfc_priorities)
    batch.add(family::kEthernetPfcInfo,
              labels.with("priorities", priorities_text(*bridging->pfc_priorities)), 1);
  if (bridging->trusts_dscp)
    batch.add(family::kEthernetTrustInfo,
              labels.with("trust", *bridging->trusts_dscp ? "dscp" : "pcp"), 1);
}

}  // namespace

Result<void> check_expected_pkeys(std::string_view text) {
  for (const std::string_view item : split(text, ",")) {
    if (const auto key = parse_pkey(item); !key) return failure(key.error());
  }
  return {};
}

void read_pkeys(Kernel& kernel, const Device& device, bool wants_all, Batch& batch) {
  for (const uint32_t port : device.ports) {
    // Other ports have only the default key.
    if (!wants_all && link_layer_of(kernel, device, port) != "InfiniBand") continue;
    read_pkey_table(kernel, device.port_path(port), labels_of_port(device.name, port), wants_all,
                    batch);
  }
}

void read_priorities(const Reading& reading, const Device& device, Batch& batch) {
  // There, finding the wire costs a firmware command for each representor.
  if (is_switchdev(reading.kernel, device)) return;
  for (const WireOfPort& wire : wires_of(reading, device)) {
    const Labels labels = labels_of_port(device.name, wire.port).with("interface", wire.interface);
    read_bridging(reading.kernel, wire, labels, batch);
    const auto notifies = ecn_priorities(reading.kernel, wire, "roce_np", batch);
    const auto reacts =
        notifies ? ecn_priorities(reading.kernel, wire, "roce_rp", batch) : std::nullopt;
    if (notifies && reacts)
      batch.add(family::kEthernetEcnInfo,
                labels.with("notifies", *notifies).with("reacts", *reacts), 1);
  }
}

}  // namespace hca::setup
