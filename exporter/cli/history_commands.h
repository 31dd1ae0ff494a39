#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

inline constexpr TextSetting kSince{
    "since", "", "From when: 2h, 03:00 or RFC 3339, if not a day before the end"};
inline constexpr TextSetting kUntil{"until", "", "Until when, if not now"};

inline constexpr TextSetting kJob{
    "job", "", "Only what happened to the ports of this job or pod while it ran"};

ExitCode events(Runtime& runtime);

// These two change the stored history, whether or not the daemon runs.
ExitCode repaired(Runtime& runtime);
ExitCode accept(Runtime& runtime);

}  // namespace hca
