#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "exporter/history/event.h"
#include "model/host_state.h"

namespace hca {

// The time for which one workload used one adapter, in Unix seconds. It reaches from the last look
// without it to the next look without it.
struct Stay {
  User user;
  uint64_t adapter = 0;  // as in Event
  double from = 0;
  double until = 0;  // 0 while it lasts

  // Events of the whole host happen to every stay.
  [[nodiscard]] bool covers(const Event& event) const {
    return (event.adapter == adapter || event.adapter == 0) && event.before > from &&
           (until == 0 || event.after < until);
  }
  // A PBS job also goes by its number alone.
  [[nodiscard]] bool is_of(std::string_view job) const {
    return user.name == job ||
           (user.kind == "pbs" && user.name.substr(0, user.name.find('.')) == job);
  }
};

// Which workloads were on which adapters. Only the daemon's user may read the stored form.
class Stays {
 public:
  static constexpr size_t kMostStays = 10'000;

  // `users` has each adapter's by its number, and lacks the adapters whose users are unknown.
  // The look that found them lasted from `began` until `now`.
  void observe(std::map<uint64_t, std::set<User>> users, double began, double now);
  void end_all(double now);
  // Drops those that ended before `oldest`, and then the oldest of too many.
  void thin(double oldest);

  // One line of the stored form, without its first field. False if it makes no sense.
  bool take_line(std::string_view line);
  [[nodiscard]] std::string lines() const;

  std::vector<Stay> ended, lasting;
  bool are_hidden = false;  // from the user who asks
  std::string unsaved;      // the lines of what has changed

 private:
  void end(Stay stay, double now);

  std::map<uint64_t, double> read_at_;  // when each adapter's users were last known
  double looked_at_ = 0;
};

}  // namespace hca
