#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "base/duration.h"

namespace hca {

// Counts the work that is under way on each subject, such as a device. Thread-safe.
class Claims {
 public:
  // Counts for as long as it lives.
  using Claim = std::unique_ptr<Claims, std::function<void(Claims*)>>;

  // Null if there are `most` on that subject already.
  Claim take(const std::string& subject, size_t most) {
    Claim::deleter_type release = [subject](Claims* claims) {
      const std::scoped_lock lock(claims->mutex_);
      if (--claims->counts_.at(subject) == 0) claims->counts_.erase(subject);
    };
    const std::scoped_lock lock(mutex_);
    size_t& count = counts_[subject];
    if (count >= most) return {};
    ++count;
    return {this, std::move(release)};
  }

  bool empty() {
    const std::scoped_lock lock(mutex_);
    return counts_.empty();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, size_t> counts_;
};

// Runs work that may never come back from the kernel, on a thread that nobody has to wait for.
// Until `unfinished` is empty, the work may still touch its owner, whose destructor must not run.
//
// Unlike std::async's, this future can be dropped, so `work` must own what it uses. It is not
// valid, and nothing is started, if too much work on `subject` is unfinished or the process may
// have no more threads.
template <class Work>
std::shared_future<std::invoke_result_t<Work>> in_background(Claims& unfinished,
                                                             const std::string& subject,
                                                             Work work) {
  // More than the admin listener can ask for at once, so only stuck work ever reaches it.
  constexpr size_t kMostOnOneSubject = 24;
  Claims::Claim claim = unfinished.take(subject, kMostOnOneSubject);
  if (!claim) return {};
  std::packaged_task<std::invoke_result_t<Work>()> task(
      [claim = std::move(claim), work = std::move(work)]() mutable {
        const Claims::Claim until_return = std::move(claim);
        return work();
      });
  auto result = task.get_future().share();
  try {
    std::thread(std::move(task)).detach();
  } catch (const std::system_error&) {
    return {};
  }
  return result;
}

// Nothing if the work is late, or was never started.
template <class T>
std::optional<T> result_by(const std::shared_future<T>& work, Clock::time_point deadline) {
  if (!work.valid() || work.wait_until(deadline) != std::future_status::ready) return std::nullopt;
  return work.get();
}

}  // namespace hca
