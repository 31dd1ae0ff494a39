#pragma once

#include <string>

#include "exporter/config/schema.h"

namespace hca {

// An error names the file, the line, the key and what was expected.
Result<Settings> load_settings_file(const std::string& path, const Schema& schema);

}  // namespace hca
