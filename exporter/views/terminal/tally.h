#pragma once

#include <optional>

#include "base/duration.h"
#include "model/value.h"

namespace hca {

// Adds up the steps of one counter. Where a step is in doubt, it counts too little and says so.
class Tally {
 public:
  // A reading that is no newer than the last one is ignored. `link_rate` is in bytes a second,
  // or 0 if unknown; nothing on a port can count faster than that.
  void add(Integer value, Clock::time_point time, double link_rate);

  // The next reading is of a new counter, as after the driver was loaded again.
  void restart() { restarted_ = last_.has_value(); }

  [[nodiscard]] Integer total() const { return total_; }
  [[nodiscard]] Integer last_step() const { return last_step_; }
  [[nodiscard]] Clock::duration last_step_time() const { return last_step_time_; }
  [[nodiscard]] Clock::time_point first_time() const { return first_time_; }
  [[nodiscard]] Clock::time_point last_time() const { return last_time_; }

  // Each second. Both are empty until there are two readings.
  [[nodiscard]] std::optional<double> mean_rate() const;
  [[nodiscard]] std::optional<double> last_rate() const;

  // Whether the counter fell or leapt, so that the total may be short.
  [[nodiscard]] bool broke() const { return broke_; }

 private:
  Integer step_to(Integer value, double seconds, double link_rate);

  std::optional<Integer> last_;
  Integer before_fall_ = 0;
  Integer total_ = 0;
  Integer last_step_ = 0;
  Clock::time_point first_time_;
  Clock::time_point last_time_;
  Clock::duration last_step_time_{};
  bool restarted_ = false;
  bool broke_ = false;
};

}  // namespace hca
