#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "exporter/cli/runtime.h"

namespace hca {

// The parser, --help, the manual page and shell completion all follow from these rows.
struct Command {
  std::string_view name;
  std::string_view summary;  // one line, for the list of commands
  std::string_view details;  // whole sentences, for its own --help
  std::string_view example;  // without the program's name

  // Flags that only the commands that list them accept, and that the settings file does not have.
  // The command reads them from Runtime::settings.
  std::vector<const Setting*> flags{};

  // Every command accepts every setting. Its --help shows those whose names start with one of
  // these space-separated words, or all of them for "*".
  std::string_view settings{};

  std::string_view operands{};  // what must follow the flags, as --help shows it
  bool records = false;         // its Runtime gets a RecordingKernel

  // Called first, while the process has no threads and is still as it was started.
  void (*prepare)(Settings& settings, const std::vector<std::string>& operands) = nullptr;
  ExitCode (*run)(Runtime& runtime);
};

// The first one runs when none is named.
std::span<const Command> commands();

}  // namespace hca
