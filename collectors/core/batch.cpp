#include "collectors/core/batch.h"

#include <algorithm>
#include <bit>
#include <cerrno>

namespace hca {

void Batch::read_error(Problem problem) {
  error_counts_.resize(kReasons.size());
  ++error_counts_.at(static_cast<size_t>(problem.reason));
  standing_error(std::move(problem));
}

void Batch::read_error(std::string subject, const Error& error) {
  read_error(problem_from(std::move(subject), error));
}

void Batch::standing_error(Problem problem) {
  has_errors_ = true;
  note(std::move(problem));
}

void Batch::note(Problem problem) {
  const auto same = [&](const Problem& known) {
    return known.reason == problem.reason && known.subject == problem.subject;
  };
  if (problems_.size() < kMaxProblems && std::ranges::none_of(problems_, same)) {
    problems_.push_back(std::move(problem));
  }
}

void Batch::fail(Problem problem) {
  outcome_ = info(problem.reason).outcome;
  failure_reason_ = problem.reason;
  note(std::move(problem));
}

void Batch::drop_duplicates() {
  // An open-addressed set of the samples kept: this runs on every read, so it allocates once.
  std::vector<const Sample*> table(std::bit_ceil(2 * samples_.size() + 1));
  auto kept = samples_.begin();
  for (Sample& sample : samples_) {
    size_t slot = sample.labels.hash() + std::hash<const Family*>{}(sample.family) / sizeof(void*);
    const auto differs = [&](const Sample* other) {
      return other->family != sample.family || other->labels != sample.labels;
    };
    slot &= table.size() - 1;
    while (table[slot] != nullptr && differs(table[slot])) slot = (slot + 1) & (table.size() - 1);
    if (table[slot] != nullptr) {
      read_error(std::string(sample.family->name), {EEXIST, "the same series came twice"});
      continue;
    }
    if (&*kept != &sample) *kept = std::move(sample);
    table[slot] = &*kept++;
  }
  samples_.erase(kept, samples_.end());
}

Outcome Batch::outcome() const {
  return outcome_ == Outcome::kOk && has_errors_ && samples_.empty() ? Outcome::kFailed : outcome_;
}

}  // namespace hca
