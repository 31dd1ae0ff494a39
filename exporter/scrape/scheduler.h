#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "exporter/scrape/source.h"
#include "exporter/scrape/worker_pool.h"

namespace hca {

struct Lane;

// A source and its place in the schedule. All but `source` is guarded by the scheduler's lock.
struct Task {
  enum class State { kIdle, kQueued, kRunning, kStuck };

  Source source;
  Duration min_interval;
  std::shared_ptr<Lane> lane;
  std::shared_ptr<const Host> host;

  State state = State::kIdle;
  Clock::time_point started{};
  Clock::time_point answered{};  // stamped under the lock, so never before a waiter's start
  Clock::time_point forgotten{};
  std::shared_ptr<const Report> last{};
  std::vector<size_t*> waiters{};  // each scrape's count of reads that it still waits for
  Renewal renewal = Renewal::kNone;
  bool logged_late = false;
};

// One device's reads, which run one after another.
struct Lane {
  std::deque<std::shared_ptr<Task>> queue;
  Task* running = nullptr;  // null again once it is stuck
  bool has_worker = false;
  unsigned stuck_reads = 0;
};

// Decides when each task is read, and who waits for it. The owner holds `mutex` for every call.
class Scheduler {
 public:
  using Lock = std::unique_lock<std::mutex>;

  // With this many reads of a device stuck, no more are started, which bounds the threads.
  static constexpr unsigned kMaxStuckReads = 2;

  Scheduler(std::mutex& mutex, WorkerPool& pool, Duration stuck_after, Log& log)
      : mutex_(mutex), pool_(pool), stuck_after_(stuck_after), log_(log) {}

  // A report for each task: its last if that is recent enough at `start`, else a new one, else
  // at the deadline a failure.
  std::vector<std::shared_ptr<const Report>> collect(
      Lock& lock, const std::vector<std::shared_ptr<Task>>& tasks, Clock::time_point start,
      Clock::time_point deadline);

  // Ends every wait, now and from now on.
  void interrupt();

  [[nodiscard]] size_t stuck_reads() const { return stuck_reads_; }

 private:
  void request(const std::shared_ptr<Task>& task, size_t& pending);
  Clock::time_point give_up_on_stuck_reads(const std::vector<std::shared_ptr<Task>>& tasks);
  void give_up_on_running(const std::shared_ptr<Lane>& lane);
  void staff(const std::shared_ptr<Lane>& lane);
  void await(Lock& lock, const std::vector<std::shared_ptr<Task>>& tasks, const size_t& pending,
             Clock::time_point deadline);
  void run(Lane& lane);
  void release_waiters(Task& task);
  std::shared_ptr<const Report> report_for(Task& task, Clock::time_point start);

  std::mutex& mutex_;
  WorkerPool& pool_;
  Duration stuck_after_;
  Log& log_;
  std::vector<WorkerPool::Job> unsubmitted_;
  std::condition_variable scrape_done_;
  size_t stuck_reads_ = 0;
  bool interrupted_ = false;
};

}  // namespace hca
