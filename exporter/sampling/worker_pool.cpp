#include "exporter/sampling/worker_pool.h"

#include <thread>

namespace hca {

WorkerPool::~WorkerPool() {
  std::unique_lock lock(mutex_);
  max_idle_ = 0;
  wanted_.notify_all();
  resting_.wait(lock, [this] { return threads_ == 0; });
}

bool WorkerPool::run(std::function<void()> job) {
  constexpr size_t kMaxThreads = 1024;
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() >= idle_) {
    if (threads_ >= kMaxThreads) return false;
    try {
      std::thread(&WorkerPool::work, this).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++threads_;
    ++idle_;
  }
  jobs_.push_back(std::move(job));
  wanted_.notify_one();
  return true;
}

bool WorkerPool::settle(Duration patience) {
  std::unique_lock lock(mutex_);
  return resting_.wait_for(lock, patience, [this] { return idle_ == threads_ && jobs_.empty(); });
}

void WorkerPool::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    resting_.notify_all();
    wanted_.wait(lock, [this] { return !jobs_.empty() || idle_ > max_idle_; });
    --idle_;
    if (jobs_.empty()) break;
    const auto job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    lock.lock();
    ++idle_;
  }
  --threads_;
  resting_.notify_all();
}

}  // namespace hca
