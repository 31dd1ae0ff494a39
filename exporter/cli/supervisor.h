#pragma once

#include <optional>

#include "base/duration.h"

// A process with a thread that is stuck in the kernel cannot end: it gives no exit status, and its
// pipes stay open. So a command works in a child, and the process that was started only passes on
// its output and its status.
namespace hca {

// Returns in the child, which dies with its parent. Call it before any thread starts. A child that
// has no status after `patience` is given up on.
void continue_in_child(std::optional<Duration> patience);

// Tells the parent the status, in case cleaning up gets stuck. If the child does end, its real
// status counts, since a sanitizer may change it.
void announce_status(int code);

// Ends without cleaning up, and without the parent waiting for a thread that is stuck.
[[noreturn]] void exit_at_once(int code);

}  // namespace hca
