#include "exporter/admin/faults/lease.h"

#include <algorithm>
#include <cmath>

namespace hca {
namespace {

constexpr std::chrono::seconds kRetryInterval(1);
// A kernel that has closed the fault's files is not expected to open them, and logs each attempt.
constexpr std::chrono::minutes kClosedRetryInterval(10);

}  // namespace

Lease::Lease(FaultSite site, std::optional<LeaseTerms> terms, std::string cause, Context& context)
    : site_(std::move(site)),
      terms_(std::move(terms)),
      context_(context),
      status_{.phase = terms_ ? Phase::kArming : Phase::kEnding},
      cause_(std::move(cause)),
      attempt_wanted_(!terms_) {
  start_clock(terms_ ? terms_->duration : Duration(0));
  thread_ = std::thread(&Lease::run, this);
}

Lease::~Lease() {
  end("shutdown");
  update([this] { abandoned_ = true; });
  thread_.join();
}

template <class Change>
void Lease::update(Change change) {
  const std::scoped_lock lock(mutex_);
  change();
  changed_.notify_all();
}

double Lease::timestamp_of(Clock::time_point moment) const {
  return std::round(1000 * (seconds_since_1970() + to_seconds(moment - context_.timer.now()))) /
         1000;
}

void Lease::start_clock(Duration duration) {
  status_.deadline = context_.timer.now() + duration;
  status_.expiry_timestamp = timestamp_of(status_.deadline);
}

Lease::Status Lease::status() const {
  const std::scoped_lock lock(mutex_);
  Status status = status_;
  // The timestamp follows a wall clock that was set, and is otherwise steady to the last digit.
  const double fresh = timestamp_of(status.deadline);
  if (std::abs(fresh - status.expiry_timestamp) > 1) status.expiry_timestamp = std::round(fresh);
  status.remaining = std::chrono::duration_cast<Duration>(status.deadline - context_.timer.now());
  return status;
}

Result<void> Lease::wait_until_armed(Clock::time_point give_up) {
  std::unique_lock lock(mutex_);
  context_.timer.wait_until(changed_, lock, give_up, [this] {
    return status_.arming_error ? status_.phase == Phase::kOver || status_.failed_attempts > 0
                                : status_.phase != Phase::kArming;
  });
  if (!status_.arming_error && status_.phase != Phase::kArming) return {};
  const Error error =
      status_.arming_error.value_or(refuse(Refusal::kKernel, "arming took too long").value());
  if (status_.phase == Phase::kOver) return failure(error);
  if (cause_.empty()) cause_ = "arming_failed";
  return failure(error.message + "; " + stop_waiting(true) + "; still trying", error.code);
}

void Lease::end(const std::string& cause) {
  update([&] {
    if (cause_.empty()) cause_ = cause;
    attempt_wanted_ = true;
  });
}

Result<void> Lease::wait_until_disarmed(Clock::time_point give_up) {
  std::unique_lock lock(mutex_);
  const bool answered = context_.timer.wait_until(changed_, lock, give_up, [this] {
    return status_.phase == Phase::kOver || !attempt_wanted_;
  });
  if (status_.phase == Phase::kOver) return {};
  return refuse(Refusal::kKernel, stop_waiting(answered));
}

// Under the lock. Returns what to tell the caller.
std::string Lease::stop_waiting(bool answered) {
  outlived_caller_ = true;
  const bool failed = answered && status_.disarming_error;
  return site_.device + " may still be armed: " +
         (failed ? status_.disarming_error->message : "a write has not returned");
}

void Lease::count_drops() {
  if (const std::scoped_lock lock(mutex_); !counting_ || !terms_) return;
  const uint64_t budget = terms_->plan.budget;
  const auto remaining = site_.control->remaining(*site_.kernel, site_.directory);
  update([&] {
    if (!remaining && is(remaining.error(), Refusal::kUnable)) counting_ = false;
    if (counting_ && remaining && *remaining <= budget) {
      status_.drops = std::max(status_.drops, budget - *remaining);
    }
  });
}

void Lease::run() {
  if (terms_) {
    const auto recorded =
        context_.journal.record({std::string(site_.control->name), site_.directory, site_.device,
                                 terms_->drill, site_.pci_address},
                                status().deadline);
    const auto armed = recorded.and_then([this] { return arm(*terms_); });
    update([&] {
      if (!armed) status_.arming_error = armed.error();
      if (!armed && cause_.empty()) cause_ = "arming_failed";
      status_.phase = armed ? Phase::kArmed : recorded ? Phase::kEnding : Phase::kOver;
    });
    if (!recorded) return;
  }

  std::unique_lock lock(mutex_);
  if (!context_.timer.wait_until(changed_, lock, status_.deadline,
                                 [this] { return !cause_.empty(); })) {
    cause_ = "expire";
  }
  status_.phase = Phase::kEnding;
  attempt_wanted_ = true;
  do {
    lock.unlock();
    const Result<void> stopped = disarm();
    if (stopped) return;
    const bool closed = is(stopped.error(), Refusal::kUnable);
    const auto next = context_.timer.now() + (closed ? kClosedRetryInterval : kRetryInterval);
    lock.lock();
    context_.timer.wait_until(changed_, lock, next,
                              [this] { return attempt_wanted_ || abandoned_; });
  } while (!abandoned_);
}

Result<void> Lease::arm(const LeaseTerms& terms) {
  for (const PlannedWrite& step : terms.plan.steps) {
    {
      const std::scoped_lock lock(mutex_);
      if (!cause_.empty()) return refuse(Refusal::kBusy, "it was disarmed while being armed");
      if (&step == &terms.plan.steps.back()) {
        counting_ = true;
        start_clock(terms.duration);
      }
    }
    context_.journal.extend(site_.key(), status().deadline);
    if (auto done = step.run(); !done) return as_refusal(done.error());
  }
  return {};
}

// Every step is tried, since any of them may be the one that stops the drops.
Result<void> Lease::disarm() {
  std::vector<PlannedWrite> steps = site_.disarming_steps();
  Result<void> stopped = steps.front().run();
  if (!stopped && is(stopped.error(), Refusal::kUnable)) steps.resize(1);
  count_drops();
  update([this] { counting_ = false; });
  Status outcome = status();
  outcome.untidy.clear();
  for (size_t i = 1; i < steps.size(); ++i) {
    if (const auto done = steps[i].run(); !done) outcome.untidy.push_back(done.error().message);
  }

  if (stopped) {
    context_.journal.remove(site_.key());
    outcome.phase = Phase::kOver;
    outcome.disarming_error.reset();
  } else {
    ++outcome.failed_attempts;
    outcome.disarming_error = stopped.error();
  }
  update([&] {
    status_ = std::move(outcome);
    report_attempt();
    attempt_wanted_ = false;
  });
  return stopped;
}

// Under the lock. A request has a line of its own, and that is enough if it sees the fault end.
void Lease::report_attempt() const {
  const bool by_request = cause_ == "disarm" || cause_ == "arming_failed";
  const bool over = status_.phase == Phase::kOver;
  const bool late = outlived_caller_ || status_.failed_attempts > 0;
  const bool is_news = by_request ? over && late : over || status_.failed_attempts == 1;
  if (!is_news) return;
  std::string detail = status_.disarming_error ? status_.disarming_error->message
                                               : std::to_string(status_.drops) + " packets dropped";
  for (const std::string& leftover : status_.untidy) detail += "; " + leftover;
  context_.audit({.action = by_request ? "retry_disarm" : cause_,
                  .device = site_.device,
                  .reason = terms_ ? terms_->reason : "",
                  .result = over ? "ok" : "kernel_refused",
                  .detail = terms_ || !over ? detail : ""});
}

}  // namespace hca
