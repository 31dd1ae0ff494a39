#pragma once

#include <string>
#include <vector>

#include "base/moment.h"
#include "exporter/remote/named_host.h"
#include "exporter/remote/reply.h"
#include "exporter/remote/signs.h"

// What is kept of each host's reply to /api/v1/events. Its text is printable, and its times are on
// our clock.
namespace hca::remote {

struct EventQuery {
  Period period{};
  std::string job{};

  // For a request that starts at `now`.
  [[nodiscard]] std::string path(double now) const;
};

struct HostEvent {
  const NamedHost* host = nullptr;
  double after = 0, before = 0;
  std::string device{}, port{}, name{}, message{};
  uint64_t count = 1;
  Sign sign = Sign::kNone;      // none for a few physical errors, or a link that is only starting
  std::string other_members{};  // a JSON object of those that we do not know, if there are any

  [[nodiscard]] bool is_cause() const { return sign < Sign::kSymptom; }
};

struct HostEvents {
  const NamedHost* named = nullptr;
  std::string why_unseen{};  // if none of the period could be seen: "does not answer"
  double clock_ahead = 0;    // in seconds, where it is surely wrong
  std::vector<HostEvent> events{};
  std::vector<Period> unseen{};
  size_t left_out = 0;
};

// Clocks that agree this well are not corrected.
inline constexpr double kClockTolerance = 2;

// Past `most_events`, the likeliest causes and then the earliest events are kept.
HostEvents events_in(const NamedHost& host, const Reply& reply, const EventQuery& query,
                     const Policy& policy, size_t most_events);

}  // namespace hca::remote
