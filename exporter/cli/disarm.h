#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

// Switches off the faults in the journal. It needs no daemon, no token and no admin setting.
ExitCode disarm(Runtime& runtime);

}  // namespace hca
