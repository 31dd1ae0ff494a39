#pragma once

#include <optional>
#include <utility>

#include "collectors/core/attribute.h"
#include "collectors/core/collector.h"
#include "collectors/kernel/port_text.h"

namespace hca::hfi1 {

inline constexpr uint32_t kPort = 1;  // no adapter has a second

enum class Link {
  kUp,
  kDown,
  kChanging,  // a sweep would put 42 errors in the kernel log
  kUnknown,
};

// Says what state an adapter's link is in, which decides whether its counters may be swept.
class LinkWatch {
 public:
  LinkWatch(const Target& target, const ReaderContext& context) {
    if (!target.adapter) return;
    physical_state_.emplace(SysfsDirectory(target.adapter->port_path(kPort), context), "phys_state",
                            Attribute::Use::kSeldom);
  }

  Link look(Batch& batch) {
    constexpr uint64_t kTraining = 4;
    constexpr uint64_t kOffline = 9;
    const auto state = physical_state_ ? physical_state_->read(batch, parse_state) : std::nullopt;
    if (!state) return Link::kUnknown;
    // A link that is still going offline reads the same as one that has been so for long.
    const bool is_new = std::exchange(last_state_, state).value_or(*state) != *state;
    if (*state == kTraining || (*state == kOffline && is_new)) return Link::kChanging;
    return *state == kPhysicalLinkUp ? Link::kUp : Link::kDown;
  }

 private:
  std::optional<Attribute> physical_state_;
  std::optional<uint64_t> last_state_;
};

}  // namespace hca::hfi1
