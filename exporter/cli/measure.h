#pragma once

#include "exporter/cli/runtime.h"

// `measure` is two processes. The one that was started only runs the command and delivers the
// report. A second one reads the adapters, so that neither a read that hangs nor a crash can hold
// up the command or end it.
namespace hca {

inline constexpr PathSetting kMeasureOutput{
    "output", "",
    "Keep the report in this file, or - for standard output, and not on standard error"};

// Returns only in the second process, which goes on to measure().
void start_measuring(Settings& settings, const std::vector<std::string>& command);

ExitCode measure(Runtime& runtime);

}  // namespace hca
