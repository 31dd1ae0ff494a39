#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "exporter/sampling/snapshot.h"
#include "exporter/views/terminal/shown_counters.h"
#include "exporter/views/terminal/tally.h"

namespace hca {

struct WatchedCounter {
  std::string name;
  CounterKind kind;
  Tally tally{};
  double peak_rate = 0;
  bool is_current = false;  // it was in the last snapshot
};

// What has happened on one port since the watch began.
struct WatchedPort {
  enum class Presence { kAnswers, kSlow, kHung, kGone };

  std::string device;
  uint32_t number = 0;
  Presence presence = Presence::kAnswers;
  std::optional<double> state{};
  double link_rate = 0;  // in bytes a second; 0 if unknown
  std::map<std::pair<const Family*, Labels>, WatchedCounter> counters{};
  std::set<std::string> gaps{};  // why totals may be short, besides what the tallies know
  uint64_t device_inode = 0;
  bool is_representor = false;

  [[nodiscard]] std::string name() const;  // mlx5_0/1, fit for a terminal
  [[nodiscard]] const WatchedCounter* counter(std::string_view counter_name) const;

  // The counters of a kind that moved, by name. Empty if the port has none of that kind at all.
  [[nodiscard]] std::optional<std::map<std::string, Integer>> moved(CounterKind kind) const;
};

// Follows the ports through a series of snapshots.
class Watch {
 public:
  // A step much shorter than `interval` is too rough a measure to set a peak.
  explicit Watch(Duration interval) : interval_(interval) {}

  // Whether a watch looks at this family.
  static bool needs(std::string_view family);

  void add(const Snapshot& snapshot);

  // In natural order, so mlx5_2 comes before mlx5_10. Representors are left out.
  [[nodiscard]] std::vector<const WatchedPort*> ports() const;

 private:
  void follow_devices(const Host& host);
  void note_present(const Device& device, uint32_t number);
  void follow_states(const Report& report);
  void follow_counters(const Report& report);
  WatchedPort* port_of(const Report& report, const Sample& sample);

  Duration interval_;
  bool has_begun_ = false;
  std::map<std::string, std::map<uint32_t, WatchedPort>, std::less<>> devices_;
};

}  // namespace hca
