#pragma once

#include "exporter/cli/runtime.h"

namespace hca {

inline constexpr CountSetting kTopCount{"count", "0",
                                        "Print this many tables and end; 0 goes on until stopped"};

void prepare_top(Settings& settings, const std::vector<std::string>& operands);
ExitCode top(Runtime& runtime);

}  // namespace hca
