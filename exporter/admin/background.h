#pragma once

#include <future>
#include <thread>
#include <utility>

#include "collectors/core/duration.h"

namespace hca {

// Runs `work`, which may never come back from the kernel, on a thread that nobody has to wait for.
// Unlike std::async's, this future can be dropped. `work` must own all that it uses.
template <class Work>
auto in_background(Work work) {
  std::packaged_task task(std::move(work));
  auto result = task.get_future().share();
  std::thread(std::move(task)).detach();
  return result;
}

template <class T>
bool ready_within(const std::shared_future<T>& result, Duration patience) {
  return result.wait_for(patience) == std::future_status::ready;
}

}  // namespace hca
