#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

// Serves until SIGTERM, SIGINT or SIGHUP.
ExitCode serve(Runtime& runtime);

}  // namespace hca
