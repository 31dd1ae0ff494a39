#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

inline constexpr SwitchSetting kUnfit{"unfit", "false", "List only the unfit hosts, for Slurm"};

// `check` and `events`, where operands name other hosts or recordings.
ExitCode check_hosts(Runtime& runtime);
ExitCode events_of_hosts(Runtime& runtime);

}  // namespace hca
