#pragma once

#include <string>
#include <vector>

#include "exporter/cli/runtime.h"

namespace hca {

void prepare_check(Settings& settings, const std::vector<std::string>& operands);

// The two commands that judge the host. Only `check` fails when it finds something.
ExitCode check(Runtime& runtime);
ExitCode doctor(Runtime& runtime);

}  // namespace hca
