#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "exporter/sampling/task.h"
#include "exporter/sampling/worker_pool.h"

namespace hca {

// Has tasks read by workers, waits for them, and decides what answers for one that is late.
// The owner holds `mutex` for every call.
class Scheduler {
 public:
  using Lock = std::unique_lock<std::mutex>;
  using Tasks = std::vector<std::shared_ptr<Task>>;

  struct Limits {
    Duration stuck_after;  // of one call
    Duration max_age;      // of a read that stands in for a slow one
  };

  Scheduler(std::mutex& mutex, WorkerPool& pool, Limits limits, GroupedLog& log)
      : mutex_(mutex), pool_(pool), limits_(limits), log_(log) {}

  // A report for each task: its last if that is recent enough at `start`, or else a new one. At the
  // deadline a slow read is answered by its last, and any other by a failure.
  Snapshot::Reports collect(Lock& lock, const Tasks& tasks, Clock::time_point start,
                            Clock::time_point deadline);

  // Ends every wait, now and from now on.
  void interrupt();

  // Those of devices that have gone count too, since they still hold a thread.
  size_t stuck_reads();

 private:
  void request(const std::shared_ptr<Task>& task, Clock::time_point start, size_t& pending);
  void await(Lock& lock, const Tasks& tasks, const size_t& pending, Clock::time_point deadline);
  void summon(const std::shared_ptr<Card>& card);
  void hurry(const std::shared_ptr<Card>& card);
  void work(const std::shared_ptr<Card>& card);
  void settle(const std::shared_ptr<Task>& task, std::shared_ptr<const Report> report);
  Clock::time_point give_up_on_stuck_reads();
  void give_up_on(Task& task);
  void release_waiters(Task& task);
  std::shared_ptr<const Report> report_for(Task& task, Clock::time_point start,
                                           Clock::time_point deadline);

  std::mutex& mutex_;
  WorkerPool& pool_;
  Limits limits_;
  GroupedLog& log_;
  std::vector<WorkerPool::Job> unsubmitted_;
  std::vector<Task*> running_;  // oldest first; stuck ones are left out
  Clock::time_point last_start_;
  std::condition_variable scrape_done_;
  size_t stuck_reads_ = 0;
  bool interrupted_ = false;
};

}  // namespace hca
