#pragma once

#include <condition_variable>
#include <mutex>

#include "base/duration.h"

namespace hca {

// The passing of time, for code whose tests move it by hand. This one is the real clock.
class Timer {
 public:
  using Lock = std::unique_lock<std::mutex>;

  virtual ~Timer() = default;

  [[nodiscard]] virtual Clock::time_point now() const { return Clock::now(); }

  // False if the deadline came first.
  template <class Condition>
  bool wait_until(std::condition_variable& changed, Lock& lock, Clock::time_point deadline,
                  Condition holds) const {
    while (!holds() && now() < deadline) pause(changed, lock, deadline);
    return holds();
  }

 protected:
  // It may return early.
  virtual void pause(std::condition_variable& changed, Lock& lock, Clock::time_point until) const {
    changed.wait_until(lock, until);
  }
};

}  // namespace hca
