#include "exporter/sampling/worker_pool.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace hca {

struct WorkerPool::State : std::enable_shared_from_this<State> {
  static constexpr size_t kMaxIdleThreads = 8;

  std::mutex mutex;
  std::condition_variable wanted;
  std::condition_variable resting;
  std::deque<Job> jobs;
  size_t threads = 0;
  size_t idle = 0;
  bool summoned = false;   // a worker is on its way to the queue
  bool spreading = false;  // each worker that takes a job calls in the next
  bool stopping = false;

  void summon() {
    if (summoned || jobs.empty()) return;
    if (idle > 0) {
      summoned = true;
      wanted.notify_one();
    } else if (threads < kMaxThreads) {
      start_thread();
    }
  }

  void spread() {
    spreading = !jobs.empty();
    summon();
  }

  void start_thread() {
    try {
      std::thread([self = shared_from_this()] { self->work(); }).detach();
      summoned = true;
      ++threads;
    } catch (const std::system_error&) {
      // At the system's task limit the job waits for a worker, as it does at ours.
    }
  }

  void work() {
    std::unique_lock lock(mutex);
    while (true) {
      summoned = false;
      while (!jobs.empty()) run_next(lock);
      if (stopping || idle >= kMaxIdleThreads) break;
      ++idle;
      resting.notify_all();
      wanted.wait(lock, [this] { return summoned || stopping; });
      --idle;
    }
    --threads;
    resting.notify_all();
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    auto job = std::move(jobs.front());
    jobs.pop_front();
    if (spreading) spread();
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
  }
};

WorkerPool::WorkerPool() : state_(std::make_shared<State>()) {}

WorkerPool::~WorkerPool() {
  std::unique_lock lock(state_->mutex);
  state_->stopping = true;
  state_->wanted.notify_all();
  state_->resting.wait(lock, [this] { return state_->threads == 0; });
}

void WorkerPool::submit(std::vector<Job> jobs) {
  const std::scoped_lock lock(state_->mutex);
  for (Job& job : jobs) state_->jobs.push_back(std::move(job));
  state_->summon();
}

void WorkerPool::spread() {
  const std::scoped_lock lock(state_->mutex);
  state_->spread();
}

bool WorkerPool::settle(Duration patience) {
  std::unique_lock lock(state_->mutex);
  return state_->resting.wait_for(
      lock, patience, [this] { return state_->idle == state_->threads && !state_->summoned; });
}

}  // namespace hca
