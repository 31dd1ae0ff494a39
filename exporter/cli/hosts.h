#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

inline constexpr SwitchSetting kUnfit{
    "unfit", "false", "Print only the hosts that have a critical finding, as a list for Slurm"};

// `check` and `events`, where operands name other hosts or recordings.
ExitCode check_hosts(Runtime& runtime);
ExitCode events_of_hosts(Runtime& runtime);

}  // namespace hca
