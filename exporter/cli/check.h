#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

// The two commands that judge the host. Only `check` fails when it finds something.
ExitCode check(Runtime& runtime);
ExitCode doctor(Runtime& runtime);

}  // namespace hca
