#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "exporter/cli/runtime.h"

namespace hca {

// How long a command runs. The first two work in a child process: see supervisor.h.
enum class Lifetime {
  kOneRead,    // it is given up on a few seconds after scrape.timeout
  kOpenEnded,  // it ends by itself, by deadlines of its own
  kResident,   // it runs until it is stopped, or as long as another program
};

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

  // As --help shows them, in brackets if they are optional. Flags may follow them, unless this
  // starts with `--`. With HOST in it, operands mean that the command is about other hosts.
  std::string_view operands{};
  Lifetime lifetime = Lifetime::kOneRead;
  bool records = false;  // its Runtime gets a RecordingKernel

  // Called first, while the process has no threads and is still as it was started.
  void (*prepare)(Settings& settings, const std::vector<std::string>& operands) = nullptr;
  ExitCode (*run)(Runtime& runtime);
};

// The first one runs when none is named.
std::span<const Command> commands();

}  // namespace hca
