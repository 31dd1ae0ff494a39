#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "exporter/health/finding.h"
#include "exporter/health/policy.h"
#include "exporter/log/log.h"

namespace hca {

// The daemon's memory from one snapshot to the next. It knows since when each finding has stood,
// and logs a line when a finding or a port changes. Thread-safe.
class Monitor {
 public:
  using Collectors = std::set<std::string_view>;

  Monitor(const Policy& policy, Log& log) : policy_(policy), log_(log) {}

  // `left_out` names the collectors that the scrape did not ask for. A check that needs one of
  // them keeps the findings that it had. Without `device` and `ports`, nothing can be judged.
  std::optional<Findings> observe(const Snapshot& snapshot, const Collectors& left_out = {});

 private:
  struct Link {
    Number state, rate, lanes;

    bool operator==(const Link&) const = default;
  };
  struct Links {
    std::vector<Link> by_port;
    uint64_t seen_in_round = 0;
  };

  void log_port_changes(const Facts& facts);
  void date_and_log(Findings& now);

  const Policy& policy_;
  Log& log_;
  std::mutex mutex_;
  Findings unsifted_;
  Findings standing_;
  std::unordered_map<std::string, Links> links_;  // by device
  uint64_t round_ = 0;
};

}  // namespace hca
