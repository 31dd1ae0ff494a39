#include "exporter/sampling/scheduler.h"

#include <algorithm>
#include <set>
#include <utility>

namespace hca {
namespace {

using State = Task::State;

// A read that takes this long is worth a thread of its own.
constexpr Duration kStall(1);

bool has_last(const Task& task, Clock::time_point start) {
  const bool superseded =
      task.last && task.last->started < task.forgotten && task.forgotten < start;
  return task.last && !superseded;
}

bool has_answer(const Task& task, Clock::time_point start) {
  if (task.source.target().obstacle) return task.last != nullptr;
  return has_last(task, start) && task.answered >= start - task.min_interval;
}

std::shared_ptr<const Report> marked_slow(const Report& report) {
  auto marked = std::make_shared<Report>(report);
  marked->timing = Timing::kSlow;
  return marked;
}

}  // namespace

Snapshot::Reports Scheduler::collect(Lock& lock, const Tasks& tasks, Clock::time_point start,
                                     Clock::time_point deadline) {
  size_t pending = 0;
  give_up_on_stuck_reads();
  for (const auto& task : tasks) {
    if (!has_answer(*task, start)) request(task, start, pending);
  }
  await(lock, tasks, pending, deadline);

  Snapshot::Reports reports;
  reports.reserve(tasks.size());
  for (const auto& task : tasks) {
    std::erase(task->waiters, &pending);
    reports.push_back(report_for(*task, start, deadline));
  }
  return reports;
}

void Scheduler::interrupt() {
  interrupted_ = true;
  scrape_done_.notify_all();
}

size_t Scheduler::stuck_reads() {
  give_up_on_stuck_reads();
  return stuck_reads_;
}

void Scheduler::request(const std::shared_ptr<Task>& task, Clock::time_point start,
                        size_t& pending) {
  if (task->source.target().obstacle) {
    task->last = task->source.read(*task->host, Renewal::kNone);  // touches no file
    return;
  }
  const std::shared_ptr<Card>& card = task->function->card;
  if (task->state == State::kIdle && card->may_try(*task) && !interrupted_) {
    task->state = State::kWaiting;
    task->requested = start;
    card->add(task);
    if (!card->is_busy()) summon(card);
  }
  if (task->state == State::kWaiting || task->state == State::kRunning) {
    task->waiters.push_back(&pending);
    ++pending;
  }
}

void Scheduler::await(Lock& lock, const Tasks& tasks, const size_t& pending,
                      Clock::time_point deadline) {
  const auto done_by = [&](Clock::time_point limit) {
    const auto done = [&] { return pending == 0 || interrupted_; };
    return scrape_done_.wait_until(lock, std::min(limit, deadline), done);
  };
  // One worker is cheapest for devices that answer at once. The first slow read ends that.
  pool_.submit(std::exchange(unsubmitted_, {}));
  for (bool stalled = false; !stalled;) {
    if (done_by(Clock::now() + 2 * kStall)) return;
    const auto now = Clock::now();
    // With nothing running, the worker may be held by a listing or a read that was given up on.
    const auto since = running_.empty() ? last_start_ : running_.front()->started;
    stalled = now >= deadline || now - since >= kStall;
  }
  std::set<std::shared_ptr<Card>> behind;
  for (const auto& task : tasks) {
    if (task->state == State::kWaiting) behind.insert(task->function->card);
  }
  for (const auto& card : behind) hurry(card);
  pool_.spread();
  while (!done_by(give_up_on_stuck_reads()) && Clock::now() < deadline) {
  }
}

void Scheduler::summon(const std::shared_ptr<Card>& card) {
  if (std::exchange(card->summoned, true)) return;
  unsubmitted_.emplace_back([this, card] { work(card); });
}

// Calls in another worker if there is a read for it. That one does the same in its turn.
void Scheduler::hurry(const std::shared_ptr<Card>& card) {
  card->hurried = true;
  if (card->summoned || !card->has_next()) return;
  summon(card);
  pool_.submit(std::exchange(unsubmitted_, {}));
  pool_.spread();
}

void Scheduler::work(const std::shared_ptr<Card>& card) {
  // Let go of only while unlocked: the last owner of a task closes its files.
  std::shared_ptr<Task> current;
  Lock lock(mutex_);
  card->summoned = false;
  while (auto next = card->take_next()) {
    auto previous = std::exchange(current, std::move(next));
    Task& task = *current;
    const Renewal renewal = std::exchange(task.renewal, Renewal::kNone);
    const std::shared_ptr<const Host> host = task.host;
    task.state = State::kRunning;
    task.started = last_start_ = Clock::now();
    task.source.kernel().start(task.started);
    running_.push_back(&task);
    if (card->hurried) hurry(card);

    lock.unlock();
    previous.reset();
    auto report = task.source.read(*host, renewal);
    lock.lock();
    settle(current, std::move(report));
  }
  if (!card->is_busy()) card->hurried = false;
}

void Scheduler::settle(const std::shared_ptr<Task>& task, std::shared_ptr<const Report> report) {
  Card& card = *task->function->card;
  if (report->timing == Timing::kStuck) {
    // A recording says that this read never returned.
    if (task->state == State::kRunning) give_up_on(*task);
    return;
  }
  task->last = std::move(report);
  task->answered = Clock::now();
  if (std::exchange(task->state, State::kIdle) == State::kStuck) {
    --stuck_reads_;
    return card.finish_stuck(*task);
  }
  std::erase(running_, task.get());
  card.finish(*task);
  if (task->forgotten > task->started && !task->waiters.empty()) {
    task->state = State::kWaiting;
    return card.add(task);
  }
  // It is as slow for a scrape that joined it near its end, or replicas would disagree.
  if (task->answered - task->requested > limits_.stuck_after) task->last = marked_slow(*task->last);
  release_waiters(*task);
}

// Returns when the next of the running reads could become stuck.
Clock::time_point Scheduler::give_up_on_stuck_reads() {
  const auto now = Clock::now();
  auto next = now + limits_.stuck_after;
  for (Task* task : std::vector(running_)) {
    const auto limit = task->source.kernel().last_call() + limits_.stuck_after;
    if (limit <= now) {
      give_up_on(*task);
    } else {
      next = std::min(next, limit);
    }
  }
  return next;
}

// Leaves the stuck read with its thread, and goes on with what may still run on another.
void Scheduler::give_up_on(Task& task) {
  task.state = State::kStuck;
  ++stuck_reads_;
  std::erase(running_, &task);
  release_waiters(task);
  for (const auto& skipped : task.function->card->give_up_on(task)) {
    skipped->state = State::kIdle;
    release_waiters(*skipped);
  }
  hurry(task.function->card);
}

void Scheduler::release_waiters(Task& task) {
  for (size_t* pending : task.waiters) {
    if (--*pending == 0) scrape_done_.notify_all();
  }
  task.waiters.clear();
}

std::shared_ptr<const Report> Scheduler::report_for(Task& task, Clock::time_point start,
                                                    Clock::time_point deadline) {
  const auto log_change = [&](bool late, std::string_view message) {
    if (interrupted_ || std::exchange(task.logged_late, late) == late) return;
    const auto level = late ? GroupedLog::Level::kWarn : GroupedLog::Level::kInfo;
    log_.add(level, message, task.source.log_fields());
  };
  if (has_answer(task, start)) {
    if (task.last->timing == Timing::kOnTime) log_change(false, "read answers again");
    return task.last;
  }
  // A source that does not exist cannot fail, even while it cannot be checked for.
  const bool reading = task.state == State::kRunning || task.state == State::kStuck;
  if (!reading && task.last && task.last->outcome == Outcome::kAbsent) return task.last;
  if (task.state == State::kIdle)
    return task.source.unanswered(Timing::kSkipped, {}, task.last.get());

  const auto now = Clock::now();
  const Clock::duration longest_call =
      reading ? task.source.kernel().longest_call_since(start)
              : task.function->card->longest_call_ahead_of(task, start);
  const bool progresses = task.state != State::kStuck && longest_call < (deadline - start) / 2;
  // It would have been served for its min-interval anyway.
  if (progresses && has_last(task, start) && limits_.max_age > Duration(0) &&
      now - task.last->started <= limits_.max_age + task.min_interval) {
    log_change(true, "read is slow, so the last one answers for it");
    return task.source.standing_in(*task.last, now);
  }
  // A client with a short deadline gets no older read, but does not make the adapter a hung one.
  const bool hangs = task.state == State::kStuck || longest_call >= limits_.stuck_after / 2;
  const Timing hung = reading ? Timing::kStuck : Timing::kSkipped;
  if (reading) log_change(true, "read timed out");
  return task.source.unanswered(hangs ? hung : Timing::kSlow,
                                reading ? now - task.started : Clock::duration(), task.last.get());
}

}  // namespace hca
