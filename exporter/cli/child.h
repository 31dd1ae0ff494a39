#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/fd.h"
#include "base/result.h"

// Runs a command as if nothing stood between it and whoever started us. These are for a process
// that has no threads and has not changed its signals or limits, since the command inherits them.
namespace hca {

// Both ends are empty if there can be no pipe.
struct Pipe {
  Fd reader, writer;
};
Pipe make_pipe();

// As fork, but the child is killed when its parent ends.
pid_t fork_dependent();

// Runs it to its end, passing signals on, and returns its status as waitpid gives it. It fails
// with the errno of exec. It leaves every signal blocked, so that the caller can finish its work.
Result<int> run_child(const std::vector<std::string>& command);

// Exits with the same code, or dies of the same signal.
[[noreturn]] void end_like(int status);

}  // namespace hca
