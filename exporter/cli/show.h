#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

// The `show` command.
ExitCode show(Runtime& runtime);

}  // namespace hca
