#include "exporter/cli/signals.h"

#include <poll.h>

#include <algorithm>
#include <climits>

namespace hca {

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

sigset_t all_signals() {
  sigset_t all;
  sigfillset(&all);
  return all;
}

bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

sigset_t stop_signals() {
  sigset_t signals = signal_set({SIGTERM, SIGINT});
  // A signal that is blocked is kept even if it is ignored, which would defeat nohup.
  if (!is_ignored(SIGHUP)) sigaddset(&signals, SIGHUP);
  return signals;
}

sigset_t block_signals(const sigset_t& signals) {
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  return before;
}

void unblock_signals(const sigset_t& signals) { pthread_sigmask(SIG_UNBLOCK, &signals, nullptr); }

void take_default_action(int signal) {
  std::signal(signal, SIG_DFL);
  raise(signal);
  unblock_signals(signal_set({signal}));
  block_signals(signal_set({signal}));
}

int milliseconds_until(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<Duration>(deadline - Clock::now()).count();
  return static_cast<int>(std::clamp<int64_t>(left, 0, INT_MAX));
}

bool wait_for_input(int fd, Clock::time_point deadline) {
  pollfd input{fd, POLLIN, 0};
  do {
    if (poll(&input, 1, milliseconds_until(deadline)) > 0) return true;
  } while (Clock::now() < deadline);
  return false;
}

Clock::time_point next_beat(Clock::time_point due, Duration interval) {
  return std::max(due + interval, Clock::now() + interval / 2);
}

}  // namespace hca
