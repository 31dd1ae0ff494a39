#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

ExitCode check_config(Runtime& runtime);

}  // namespace hca
