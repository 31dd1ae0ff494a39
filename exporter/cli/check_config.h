#pragma once

#include "exporter/cli/runtime.h"
#include "exporter/http/web_access.h"

namespace hca {

// Checks the files that the settings name, and keeps the one that says who may connect.
Result<std::unique_ptr<WebAccess>> open_named_files(Runtime& runtime);

ExitCode check_config(Runtime& runtime);

}  // namespace hca
