#pragma once

#include "base/duration.h"
#include "base/result.h"

namespace hca {

// Process-wide limits and signals.

// Call before any thread starts. It blocks the stop signals, so that every thread inherits that.
void prepare_process();

// Fails, naming the limit, unless this many more threads can run at once.
Result<void> check_room_for_threads(unsigned count);

// For this thread: lets SIGTERM, SIGINT and SIGHUP end the process as usual, or holds them for
// wait_for_stop_signal. An ignored SIGHUP stays ignored.
void unblock_stop_signals();
void block_stop_signals();

// False if `patience` ran out first.
bool wait_for_stop_signal(Duration patience);

}  // namespace hca
