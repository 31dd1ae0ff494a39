#include "exporter/cli/check_config.h"

#include <cstdio>

#include "base/files.h"
#include "exporter/admin/admin.h"
#include "exporter/config/daemon_settings.h"

namespace hca {

Result<std::unique_ptr<WebAccess>> open_named_files(Runtime& runtime) {
  auto access = WebAccess::open(runtime.settings.text(setting::kWebConfigFile), runtime.log);
  if (!access) return access;
  const bool has_tls = (*access)->listener_context() != nullptr;
  return check_admin_settings(runtime.settings, has_tls).map([&] { return std::move(*access); });
}

ExitCode check_config(Runtime& runtime) {
  const auto access = open_named_files(runtime);
  if (!access) return runtime.refuse(kBadSettings, access.error());
  // No mistake, since settings are often checked away from the container that they are for.
  if (!exists(runtime.settings.text(setting::kSysfs))) {
    std::puts("Warning: on this host there is no such directory as path.sysfs names.");
  }
  std::puts("The settings are valid.");
  return kSuccess;
}

}  // namespace hca
