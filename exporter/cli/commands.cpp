#include "exporter/cli/commands.h"

#include <cerrno>
#include <cstdio>

#include "exporter/cli/check_config.h"
#include "exporter/cli/disarm.h"
#include "exporter/cli/serve.h"
#include "exporter/status/doctor_text.h"

namespace hca {
namespace {

ExitCode print(Runtime& runtime, const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return kSuccess;
  }
  return runtime.refuse(kRunFailed,
                        failure_in("standard output", system_failure(errno).value()).value());
}

ExitCode scrape_once(Runtime& runtime) {
  return print(runtime, runtime.page.render(runtime.engine.scrape(), Format::kClassic, false));
}

ExitCode doctor(Runtime& runtime) {
  runtime.log.keep_only_errors();  // the report tells the same problems
  return print(runtime, doctor_text(overview_of(runtime.engine.scrape())));
}

constexpr auto kCommands = std::to_array<Command>({
    {"serve", "Serve metrics (the default)", serve},
    {"scrape", "Print one scrape in classic text", scrape_once},
    {"check-config", "Validate the settings and the files that they name", check_config},
    {"doctor", "List adapters and what each collector can read, with each obstacle's fix", doctor},
    {"disarm", "Switch off the faults in the journal; needs no running daemon", disarm},
});

}  // namespace

std::span<const Command> commands() { return kCommands; }

}  // namespace hca
