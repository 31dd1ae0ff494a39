#include "exporter/cli/process.h"

#include <fmt/format.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <csignal>
#include <latch>
#include <vector>

#include "exporter/cli/signals.h"

namespace hca {
namespace {

sigset_t stop_signals() {
  sigset_t signals = signal_set({SIGTERM, SIGINT});
  // A signal that is blocked is kept even if it is ignored, which would defeat nohup.
  if (!is_ignored(SIGHUP)) sigaddset(&signals, SIGHUP);
  return signals;
}

void mask_stop_signals(int how) {
  const sigset_t signals = stop_signals();
  pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

void prepare_process() {
  block_stop_signals();
  std::signal(SIGPIPE, SIG_IGN);
  // Otherwise each thread keeps a heap of its own, up to eight for every core.
  mallopt(M_ARENA_MAX, 1);
  // The soft limit is low only for the sake of select(2), which nothing here uses.
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

Result<void> check_room_for_threads(unsigned count) {
  // The size of the listeners' stacks, which then reuse those that glibc keeps of these.
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, size_t{1024} * 1024);
  std::latch counted(1);
  const auto wait = [](void* latch) -> void* {
    static_cast<std::latch*>(latch)->wait();
    return nullptr;
  };
  std::vector<pthread_t> started;
  started.reserve(count);
  pthread_t next{};
  while (started.size() < count && pthread_create(&next, &small, wait, &counted) == 0) {
    started.push_back(next);
  }
  counted.count_down();
  for (const pthread_t thread : started) pthread_join(thread, nullptr);
  pthread_attr_destroy(&small);
  if (started.size() == count) return {};
  return failure(
      fmt::format("the task limit is too low: only {} of {} threads could start. Raise it by at "
                  "least {}: it is "
                  "TasksMax in systemd, the pids limit of a container, or `ulimit -u`",
                  started.size(), count, count - started.size()));
}

void unblock_stop_signals() { mask_stop_signals(SIG_UNBLOCK); }

void block_stop_signals() { mask_stop_signals(SIG_BLOCK); }

bool wait_for_stop_signal(Duration patience) {
  const sigset_t signals = stop_signals();
  const timespec timeout{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
  return sigtimedwait(&signals, nullptr, &timeout) > 0;
}

}  // namespace hca
