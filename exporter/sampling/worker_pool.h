#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/duration.h"

namespace hca {

// Runs jobs that may block for ever. Waking a thread costs as much as a quick job, so one worker
// takes a batch in turn until told to spread it; slow jobs then each get their own. Thread-safe.
class WorkerPool {
 public:
  using Job = std::function<void()>;

  static constexpr size_t kMaxThreads = 1024;

  WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  // Waits for every job.
  ~WorkerPool();

  // Whoever submits more than one job must see them done or call spread().
  void submit(std::vector<Job> jobs);

  // Calls in a worker for each job that is still waiting.
  void spread();

  // Whether every job ended in time. If not, the destructor would block.
  bool settle(Duration patience);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace hca
