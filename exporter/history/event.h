#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "model/host_state.h"

namespace hca {

// The events that are no counter's. The others go by Counter::name.
namespace event {
inline constexpr std::string_view kBoot = "boot", kPortDown = "port_down", kPortUp = "port_up",
                                  kLinkChanged = "link_changed", kAdapterGone = "adapter_gone",
                                  kAdapterAdded = "adapter_added",
                                  kFirmwareChanged = "firmware_changed",
                                  kPeerChanged = "peer_changed", kCableChanged = "cable_changed",
                                  kCountersCleared = "counters_cleared", kRepaired = "repaired",
                                  kAccepted = "accepted";
// A time in which nothing watched. It is kept like an event, but is none.
inline constexpr std::string_view kUnwatched = "unwatched";
// Firmware's side and reason for the link loss at that time. It is shown as part of that loss.
inline constexpr std::string_view kDownReason = "down_reason";
}  // namespace event

// Something that happened between two times, in Unix seconds.
struct Event {
  // What a finding must know of a count, beside its time.
  enum class Mark {
    kNone,
    kSettling,       // it came just after a boot or a driver reload
    kMaybeSettling,  // some of it may have
    kSinceStart,     // it includes a boot or a reload, and more time than those may take
    kInherited,      // it is the total from before the history began, and so no event
  };

  std::string name;
  double after = 0, before = 0;
  std::string device{};  // its name at that time
  std::optional<uint32_t> port{};
  uint64_t count = 1;
  uint64_t adapter = 0;  // the history's own number for it, or 0 for the host
  Mark mark = Mark::kNone;
  // What changed. For a counter, its wire and its total afterwards.
  std::string from{}, to{};
  std::string side{}, reason{};   // of a link loss, or the last of several. These are not stored
  std::vector<User> workloads{};  // that were on its adapter; only a timeline has them
};

// A sentence without its full stop, on one line: "mlx5_0/1 counted 3 link losses".
std::string message_of(const Event& event);

// Whether it counts the times that a link went down.
bool is_loss(const Counter& counter);

// A time and a text as an event keeps them, so that they are the same after storing.
inline double stored_time(double time) { return std::round(time * 1000) / 1000; }
inline std::string stored_text(std::string_view text) { return printable(text.substr(0, 80)); }

}  // namespace hca
