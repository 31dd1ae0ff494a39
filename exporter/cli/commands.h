#pragma once

#include <span>
#include <string_view>

#include "exporter/cli/runtime.h"

namespace hca {

struct Command {
  std::string_view name;
  std::string_view help;
  ExitCode (*run)(Runtime& runtime);
};

// The first one runs when none is named.
std::span<const Command> commands();

}  // namespace hca
