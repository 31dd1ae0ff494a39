#include "exporter/scrape/scheduler.h"

#include <algorithm>

namespace hca {
namespace {

using State = Task::State;

constexpr Duration kStall(1);

bool has_answer(const Task& task, Clock::time_point start) {
  if (!task.last) return false;
  if (task.source.target().obstacle) return true;
  const bool superseded = task.last->started < task.forgotten && task.forgotten < start;
  return !superseded && task.answered >= start - task.min_interval;
}

bool may_start(const Task& task) {
  const unsigned stuck = task.lane->stuck_reads;
  return task.source.collector().reach == Reach::kMemory ? stuck < Scheduler::kMaxStuckReads
                                                         : stuck == 0;
}

}  // namespace

std::vector<std::shared_ptr<const Report>> Scheduler::collect(
    Lock& lock, const std::vector<std::shared_ptr<Task>>& tasks, Clock::time_point start,
    Clock::time_point deadline) {
  size_t pending = 0;
  give_up_on_stuck_reads(tasks);
  for (const auto& task : tasks) {
    if (!has_answer(*task, start)) request(task, pending);
  }
  await(lock, tasks, pending, deadline);

  std::vector<std::shared_ptr<const Report>> reports;
  reports.reserve(tasks.size());
  for (const auto& task : tasks) {
    std::erase(task->waiters, &pending);
    reports.push_back(report_for(*task, start));
  }
  return reports;
}

void Scheduler::await(Lock& lock, const std::vector<std::shared_ptr<Task>>& tasks,
                      const size_t& pending, Clock::time_point deadline) {
  const auto done = [&] { return pending == 0 || interrupted_; };
  const auto wait_until = [&](Clock::time_point limit) {
    return scrape_done_.wait_until(lock, std::min(limit, deadline), done) ||
           Clock::now() >= deadline;
  };
  // One worker is cheapest for devices that answer at once. The first slow one ends that.
  pool_.submit(std::exchange(unsubmitted_, {}));
  while (!wait_until(Clock::now() + 2 * kStall) && pool_.spread_if_stalled(kStall)) {
  }
  while (pending > 0) {
    const Clock::time_point next_stuck = give_up_on_stuck_reads(tasks);
    pool_.submit(std::exchange(unsubmitted_, {}));
    pool_.spread();
    if (wait_until(next_stuck)) break;
  }
}

void Scheduler::interrupt() {
  interrupted_ = true;
  scrape_done_.notify_all();
}

void Scheduler::request(const std::shared_ptr<Task>& task, size_t& pending) {
  if (task->source.target().obstacle) {
    task->last = task->source.read(*task->host, Renewal::kNone);  // touches no file
    return;
  }
  if (task->state == State::kIdle && may_start(*task) && !interrupted_) {
    task->state = State::kQueued;
    task->lane->queue.push_back(task);
    staff(task->lane);
  }
  if (task->state == State::kQueued || task->state == State::kRunning) {
    task->waiters.push_back(&pending);
    ++pending;
  }
}

// Returns when the next of the running reads would become stuck.
Clock::time_point Scheduler::give_up_on_stuck_reads(
    const std::vector<std::shared_ptr<Task>>& tasks) {
  const auto now = Clock::now();
  auto next = now + stuck_after_;
  for (const auto& task : tasks) {
    const Task* running = task->lane->running;
    if (running == nullptr) continue;
    const auto limit = running->started + stuck_after_;
    if (limit <= now) {
      give_up_on_running(task->lane);
    } else {
      next = std::min(next, limit);
    }
  }
  return next;
}

// Leaves the stuck read with its thread, and goes on with what may still run on another.
void Scheduler::give_up_on_running(const std::shared_ptr<Lane>& lane) {
  Task& stuck = *std::exchange(lane->running, nullptr);
  stuck.state = State::kStuck;
  release_waiters(stuck);
  ++stuck_reads_;
  ++lane->stuck_reads;
  lane->has_worker = false;
  for (auto& task : std::exchange(lane->queue, {})) {
    if (may_start(*task)) {
      lane->queue.push_back(std::move(task));
    } else {
      task->state = State::kIdle;
      release_waiters(*task);
    }
  }
  staff(lane);
}

void Scheduler::staff(const std::shared_ptr<Lane>& lane) {
  if (lane->has_worker || lane->queue.empty()) return;
  lane->has_worker = true;
  unsubmitted_.emplace_back([this, lane] { run(*lane); });
}

void Scheduler::run(Lane& lane) {
  // Let go of only while unlocked: the last owner of a task closes its files.
  std::shared_ptr<Task> current;
  Lock lock(mutex_);
  while (!lane.queue.empty()) {
    auto previous = std::exchange(current, std::move(lane.queue.front()));
    lane.queue.pop_front();
    Task& task = *current;
    const Renewal renewal = std::exchange(task.renewal, Renewal::kNone);
    const std::shared_ptr<const Host> host = task.host;
    task.state = State::kRunning;
    task.started = Clock::now();
    lane.running = &task;

    lock.unlock();
    previous.reset();
    auto report = task.source.read(*host, renewal);
    lock.lock();

    task.last = std::move(report);
    task.answered = Clock::now();
    if (std::exchange(task.state, State::kIdle) == State::kStuck) {
      --stuck_reads_;
      --lane.stuck_reads;
      return;  // the lane has another worker by now
    }
    lane.running = nullptr;
    if (task.forgotten > task.started && !task.waiters.empty()) {
      task.state = State::kQueued;
      lane.queue.push_front(current);
    } else {
      release_waiters(task);
    }
  }
  lane.has_worker = false;
}

void Scheduler::release_waiters(Task& task) {
  for (size_t* pending : task.waiters) {
    if (--*pending == 0) scrape_done_.notify_all();
  }
  task.waiters.clear();
}

std::shared_ptr<const Report> Scheduler::report_for(Task& task, Clock::time_point start) {
  if (has_answer(task, start)) {
    if (std::exchange(task.logged_late, false)) {
      log_.info("read answers again", task.source.log_fields());
    }
    return task.last;
  }
  // A source that does not exist cannot fail, even while it cannot be checked for.
  const bool reading = task.state == State::kRunning || task.state == State::kStuck;
  if (!reading && task.last && task.last->outcome == Outcome::kAbsent) return task.last;
  if (!reading) {
    return task.source.unanswered("skipped while another read of this device does not return", {},
                                  task.last.get());
  }
  if (!interrupted_ && !std::exchange(task.logged_late, true)) {
    log_.warn("read timed out", task.source.log_fields());
  }
  return task.source.unanswered("a read has not returned in time", Clock::now() - task.started,
                                task.last.get());
}

}  // namespace hca
