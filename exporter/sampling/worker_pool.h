#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "base/duration.h"

namespace hca {

// Gives each job a thread at once, since a job may block for ever. Thread-safe.
class WorkerPool {
 public:
  // Waits for every job.
  ~WorkerPool();

  // False if no thread can be had, at our limit or the system's.
  [[nodiscard]] bool run(std::function<void()> job);

  // Whether every job ended in time. If not, the destructor would block.
  bool settle(Duration patience);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable wanted_;
  std::condition_variable resting_;
  std::deque<std::function<void()>> jobs_;
  size_t threads_ = 0;
  size_t idle_ = 0;
  size_t max_idle_ = 8;
};

}  // namespace hca
