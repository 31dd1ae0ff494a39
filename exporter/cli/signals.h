#pragma once

#include <csignal>
#include <initializer_list>

#include "base/duration.h"

// Signals, and waiting for input or for the next sample.
namespace hca {

sigset_t signal_set(std::initializer_list<int> signals);

sigset_t all_signals();

// Whether its action is SIG_IGN, as nohup leaves SIGHUP.
bool is_ignored(int signal);

// SIGTERM, SIGINT and, unless it is ignored, SIGHUP.
sigset_t stop_signals();

// For this thread and those that it starts. The first returns the mask that was in force.
sigset_t block_signals(const sigset_t& signals);
void unblock_signals(const sigset_t& signals);

// Dies or stops as a blocked signal would have made us, so that our parent sees the true cause.
void take_default_action(int signal);

// As poll takes it.
int milliseconds_until(Clock::time_point deadline);

// Whether `fd` has input, or has reached its end, by then.
bool wait_for_input(int fd, Clock::time_point deadline);

// When the sample after the one that was `due` is due. A late one is not made up for.
Clock::time_point next_beat(Clock::time_point due, Duration interval);

}  // namespace hca
