#pragma once

#include <string>
#include <vector>

#include "exporter/cli/runtime.h"

namespace hca {

// The flags that only `probe` takes.
std::vector<const Setting*> probe_flags();

void prepare_probe(Settings& settings, const std::vector<std::string>& operands);

ExitCode probe_host(Runtime& runtime);

}  // namespace hca
