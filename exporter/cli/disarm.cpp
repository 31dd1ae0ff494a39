#include <cstdio>

#include "collectors/drivers/table.h"
#include "exporter/admin/faults/faults.h"
#include "exporter/cli/commands.h"
#include "exporter/config/daemon_settings.h"

namespace hca {

ExitCode disarm(Runtime& runtime) {
  const std::string state = setting::state_directory(runtime.settings);
  Inventory inventory(*runtime.kernel, all_controls(), runtime.settings);
  Faults faults(inventory, state, false, audit_to(runtime.log));
  const auto [leases, result] = faults.start();
  for (const auto& [key, lease] : leases) {
    if (!lease->is_in(Lease::Phase::kOver)) continue;
    std::printf("%s: disarmed\n", lease->site().device.c_str());
  }
  if (result && leases.empty()) std::printf("No fault is recorded in %s.\n", state.c_str());
  std::fflush(stdout);
  const ExitCode code = result ? kSuccess : runtime.refuse(kRunFailed, result.error().message);
  runtime.exit_if_stuck(code, faults.idle());
  return code;
}

}  // namespace hca
