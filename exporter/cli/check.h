#pragma once

#include <string>
#include <vector>

#include "exporter/cli/runtime.h"
#include "exporter/health/finding.h"

namespace hca {

void prepare_check(Settings& settings, const std::vector<std::string>& operands);

// Whether these findings, the worst first, call for the exit status 1.
bool fails_check(const Findings& findings, const Settings& settings);

// The two commands that judge the host. Only `check` fails when it finds something.
ExitCode check(Runtime& runtime);
ExitCode doctor(Runtime& runtime);

}  // namespace hca
