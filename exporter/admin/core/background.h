#pragma once

#include <future>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "base/duration.h"
#include "exporter/admin/core/claims.h"

namespace hca {

// Runs work that may never come back from the kernel, on threads that nobody has to wait for.
// Thread-safe.
class Background {
 public:
  // More than the admin listener can ask for at once, so only stuck work ever reaches it.
  static constexpr size_t kMostOnOneSubject = 24;

  // Unlike std::async's, this future can be dropped, so `work` must own what it uses. It is not
  // valid, and nothing is started, if too much work on `subject` is unfinished or the
  // process may have no more threads.
  template <class Work>
  std::shared_future<std::invoke_result_t<Work>> start(const std::string& subject, Work work) {
    Claims::Claim claim = unfinished_.take(subject, kMostOnOneSubject);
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

  // If not, the work may still touch its owner, whose destructor must not run.
  bool idle() { return unfinished_.empty(); }

 private:
  Claims unfinished_;
};

// Nothing if the work is late, or was never started.
template <class T>
std::optional<T> result_by(const std::shared_future<T>& work, Clock::time_point deadline) {
  if (!work.valid() || work.wait_until(deadline) != std::future_status::ready) return std::nullopt;
  return work.get();
}

}  // namespace hca
