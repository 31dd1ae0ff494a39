#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "base/duration.h"
#include "collectors/core/batch.h"

namespace hca {

// Spaces out attempts at a source that refuses, since each can cost a firmware command and a line
// in the kernel log. It is tried at reads 1, 2, 4, 8 and 16, and then at every 16th; but never
// more than a minute is left between attempts, however far apart the reads are.
class Backoff {
 public:
  // True if this read should leave the source alone. Its problem then stands in `batch`.
  bool skip(Batch& batch) {
    if (!state_ || state_->skips_left == 0 || Clock::now() >= state_->retry) return false;
    --state_->skips_left;
    state_->report(batch);
    return true;
  }

  // Counts the error in `batch`, or for a debugfs obstacle makes it the batch's result.
  void failed(Batch& batch, Problem problem, Duration longest_wait = kLongestWait) {
    const unsigned gap = state_ ? std::min(2 * state_->gap, kLongestGap) : 1;
    state_ = std::make_unique<State>(
        State{std::move(problem), gap, gap - 1, Clock::now() + longest_wait});
    if (info(state_->problem.reason).outcome != Outcome::kFailed) return state_->report(batch);
    batch.read_error(state_->problem);
  }

  void failed(Batch& batch, std::string subject, const Error& error) {
    failed(batch, problem_from(std::move(subject), error));
  }

  // Lets its problem, if it has one, stand in a read that does not come to the source.
  void restate(Batch& batch) const {
    if (state_) state_->report(batch);
  }

  void succeeded() { state_.reset(); }

  // Only while failing().
  void skip_next() {
    state_->skips_left = 1;
    state_->retry = Clock::time_point::max();
  }

  [[nodiscard]] bool failing() const { return state_ != nullptr; }
  // Failing with an error from the kernel, and not with text that did not parse.
  [[nodiscard]] bool refused() const { return state_ && state_->problem.reason != Reason::kParse; }

 private:
  static constexpr unsigned kLongestGap = 16;
  // A little under, so that reads a minute apart each try.
  static constexpr std::chrono::seconds kLongestWait{55};

  struct State {
    Problem problem;
    unsigned gap;
    unsigned skips_left;
    Clock::time_point retry;

    void report(Batch& batch) const {
      const Outcome outcome = info(problem.reason).outcome;
      if (outcome == Outcome::kUnavailable) return batch.fail(problem);
      outcome == Outcome::kAbsent ? batch.note(problem) : batch.standing_error(problem);
    }
  };

  std::unique_ptr<State> state_;  // null while all is well, which keeps a healthy file small
};

}  // namespace hca
