#include "exporter/cli/process.h"

#include <malloc.h>
#include <sys/resource.h>

#include <csignal>

namespace hca {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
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

void unblock_stop_signals() { mask_stop_signals(SIG_UNBLOCK); }

void block_stop_signals() { mask_stop_signals(SIG_BLOCK); }

bool wait_for_stop_signal(Duration patience) {
  const sigset_t signals = stop_signals();
  const timespec timeout{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
  return sigtimedwait(&signals, nullptr, &timeout) > 0;
}

}  // namespace hca
