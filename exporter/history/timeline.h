#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "base/moment.h"
#include "exporter/history/history.h"

namespace hca {

// What one host remembers of a period. `events` and /api/v1/events print it.
struct Timeline {
  std::string host;
  double time = 0;  // when it was asked for, on the host's clock
  Period period{};
  std::vector<Event> events{};   // oldest first
  std::vector<Period> unseen{};  // before the history began, or while nothing watched
  std::string note{};            // why there is no history, if there is none
};

// `history` may be null. With `job`, it has what happened to that job's adapters while it ran.
// It keeps only the `most` latest events.
Timeline timeline_of(const History* history, const std::string& host, Period period, double now,
                     std::string_view job = "", size_t most = SIZE_MAX);

// A job is looked for in the whole history, unless the user says since when.
inline std::string_view since_or_all(std::string_view since, std::string_view job) {
  return since.empty() && !job.empty() ? "0" : since;
}

Json timeline_json(const Timeline& timeline);

// "2026-01-31 03:00:12 - 03:00:42", in local time.
std::string period_text(double after, double before);
std::string timeline_text(const Timeline& timeline);

}  // namespace hca
