#pragma once

#include <functional>
#include <memory>

#include "collectors/core/duration.h"

namespace hca {

// Runs jobs that may block for ever. A worker that takes a job calls in the next worker, so quick
// jobs are done by a few threads and slow ones each get their own. Thread-safe.
class WorkerPool {
 public:
  static constexpr size_t kMaxThreads = 1024;

  WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  // Waits for every job.
  ~WorkerPool();

  void submit(std::function<void()> job);

  // Whether every job ended in time. If not, the destructor would block.
  bool settle(Duration patience);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace hca
