#include <cstdio>

#include "collectors/all.h"
#include "exporter/cli/command_line.h"
#include "exporter/cli/process.h"

namespace hca {
namespace {

ExitCode run(const std::vector<std::string>& arguments) {
  const std::vector<Collector> collectors = all_collectors();
  const Schema schema(collectors);
  auto invocation = parse_command_line(arguments, schema);
  if (!invocation) {
    std::fprintf(stderr, "hca-exporter: %s\n", invocation.error().message.c_str());
    return kBadSettings;
  }
  if (invocation->command == nullptr) {
    std::fputs(invocation->text.c_str(), stdout);
    return kSuccess;
  }

  prepare_process();
  Runtime runtime(collectors, schema, std::move(invocation->settings));
  runtime.operands = std::move(invocation->operands);
  unblock_stop_signals();
  const auto registered = register_families(collectors, runtime.catalog);
  const ExitCode code = registered ? invocation->command->run(runtime)
                                   : runtime.refuse(kRunFailed, registered.error());
  std::fflush(stdout);
  runtime.exit_if_stuck(code);
  return code;
}

}  // namespace
}  // namespace hca

int main(int argc, char** argv) {
  try {
    return hca::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hca-exporter: %s\n", error.what());
    return hca::kRunFailed;
  }
}
