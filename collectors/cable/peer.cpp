#include "collectors/cable/peer.h"

#include <fmt/format.h>

#include "base/text.h"

namespace hca {
namespace {

constexpr uint32_t kNodeDescription = 0x10;
constexpr uint32_t kNodeInfo = 0x11;

// In NodeInfo. The port is the one by which the query came in.
constexpr size_t kNodeGuidAt = 12;
constexpr size_t kLocalPortAt = 36;

}  // namespace

Result<Neighbor> ask_peer(Kernel& kernel, const std::string& device, uint32_t port, uint32_t lid) {
  const auto node = kernel.mad({Mad::Kind::kQueryNeighbor, device, port, kNodeInfo, lid});
  if (!node) return failure(node.error());
  if (node->size() <= kLocalPortAt) return failure("its NodeInfo is cut short");
  const auto name = kernel.mad({Mad::Kind::kQueryNeighbor, device, port, kNodeDescription, lid});
  if (!name) return failure(name.error());
  const auto byte = [&](size_t at) { return static_cast<uint8_t>((*node)[at]); };
  std::string guid;
  for (size_t at = kNodeGuidAt; at < kNodeGuidAt + 8; at += 2) {
    guid += fmt::format("{}{:02x}{:02x}", guid.empty() ? "" : ":", byte(at), byte(at + 1));
  }
  return Neighbor{std::string(trim(name->c_str())), guid, byte(kLocalPortAt)};
}

}  // namespace hca
