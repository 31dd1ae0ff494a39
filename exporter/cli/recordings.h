#pragma once

#include <memory>

#include "collectors/kernel/kernel.h"
#include "exporter/cli/runtime.h"

namespace hca {

inline constexpr PathSetting kRecordOutput{"output", "",
                                           "The file to write, or - for standard output"};
inline constexpr SwitchSetting kRedact{
    "redact", "false",
    "Replace host names, GUIDs, addresses, serial numbers, and job, pod and process names"};

// The running kernel, or with --replay the recording. A recording also supplies the settings that
// it was made with, unless the user has given others.
Result<std::unique_ptr<Kernel>> open_kernel(Settings& settings, const Schema& schema);

// The `record` command. The runtime's kernel has to be a RecordingKernel.
ExitCode record(Runtime& runtime);

}  // namespace hca
