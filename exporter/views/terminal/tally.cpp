#include "exporter/views/terminal/tally.h"

#include <utility>

namespace hca {
namespace {

// Far beyond any port, and far below what a dead adapter's all-ones answer would suggest.
constexpr double kImpossibleRate = 1e13;

// Some drivers refresh their counters only once a second.
constexpr double kRefreshSeconds = 1;

}  // namespace

void Tally::add(Integer value, Clock::time_point time, double link_rate) {
  if (last_ && time <= last_time_) return;
  if (last_) {
    last_step_time_ = time - last_time_;
    last_step_ = step_to(value, to_seconds(last_step_time_), link_rate);
    total_ += last_step_;
  } else {
    first_time_ = time;
  }
  last_ = value;
  last_time_ = time;
}

Integer Tally::step_to(Integer value, double seconds, double link_rate) {
  const Integer last = last_.value_or(0);
  const auto fits = [](Integer step, double most) { return static_cast<double>(step) <= most; };
  if (const bool restarted = std::exchange(restarted_, false); restarted || value < last) {
    broke_ = true;
    before_fall_ = restarted ? 0 : last;
    // After a clear or a wrap, the value is what has been counted since. A slight fall is neither.
    const bool from_zero = restarted || value < last / 2;
    return from_zero && fits(value, link_rate * seconds) ? value : 0;
  }

  // A 0 may have been the driver's answer to a failed query, with the old count back afterwards.
  const bool came_back = last == 0 && before_fall_ > 0 && value >= before_fall_;
  const Integer step = value - (came_back ? before_fall_ : last);
  const double fastest = last == 0 && link_rate > 0 ? 2 * link_rate : kImpossibleRate;
  if (fits(step, fastest * (seconds + kRefreshSeconds))) return step;
  broke_ = true;
  return 0;
}

std::optional<double> Tally::mean_rate() const {
  if (last_time_ == first_time_) return std::nullopt;
  return static_cast<double>(total_) / to_seconds(last_time_ - first_time_);
}

std::optional<double> Tally::last_rate() const {
  if (last_time_ == first_time_) return std::nullopt;
  return static_cast<double>(last_step_) / to_seconds(last_step_time_);
}

}  // namespace hca
