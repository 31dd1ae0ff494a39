#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/duration.h"

namespace hca::probe {

// Runs calls side by side, and does not wait for one that the kernel holds past a deadline.
class Crew {
 public:
  // The result of each job that ended in time. A job must own what it uses, as it may be left.
  template <class T>
  std::vector<std::optional<T>> run(std::vector<std::function<T()>> jobs,
                                    Clock::time_point deadline) {
    const size_t count = jobs.size();
    const auto work = std::make_shared<Work<T>>();
    work->jobs = std::move(jobs);
    work->results.resize(count);
    std::vector<std::thread> threads;
    try {
      while (threads.size() < std::min(count, kMostThreads)) {
        threads.emplace_back([work] { work->take_jobs(); });
      }
    } catch (const std::system_error&) {
      // Under a limit on processes, fewer threads do the same work later.
      if (threads.empty()) work->take_jobs();
    }
    std::unique_lock lock(work->mutex);
    const bool is_done =
        work->changed.wait_until(lock, deadline, [&] { return work->done == count; });
    work->next = count;
    auto results = std::exchange(work->results, std::vector<std::optional<T>>(count));
    lock.unlock();
    for (std::thread& thread : threads) is_done ? thread.join() : thread.detach();
    if (!is_done) has_left_threads_ = true;
    return results;
  }

  // If so, the process must end without destroying anything.
  [[nodiscard]] bool has_left_threads() const { return has_left_threads_; }

 private:
  static constexpr size_t kMostThreads = 256;

  template <class T>
  struct Work {
    void take_jobs() {
      std::unique_lock lock(mutex);
      while (next < jobs.size()) {
        const size_t mine = next++;
        lock.unlock();
        T result = jobs[mine]();
        lock.lock();
        results[mine].emplace(std::move(result));
        if (++done == jobs.size()) changed.notify_one();
      }
    }

    std::vector<std::function<T()>> jobs;
    std::vector<std::optional<T>> results;
    std::mutex mutex;
    std::condition_variable changed;
    size_t next = 0, done = 0;
  };

  std::atomic<bool> has_left_threads_ = false;
};

}  // namespace hca::probe
