#pragma once

#include "base/duration.h"

namespace hca {

// Process-wide limits and signals.

// Call before any thread starts. It blocks the stop signals, so that every thread inherits that.
void prepare_process();

// For this thread: lets SIGTERM, SIGINT and SIGHUP end the process as usual, or holds them for
// wait_for_stop_signal.
void unblock_stop_signals();
void block_stop_signals();

// False if `patience` ran out first.
bool wait_for_stop_signal(Duration patience);

}  // namespace hca
