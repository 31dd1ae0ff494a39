#pragma once

#include <string>
#include <string_view>

#include "exporter/views/status/overview.h"

namespace hca {

// The overview as one self-contained HTML page, with no script.
std::string status_page(const Overview& overview, std::string_view telemetry_path,
                        std::string_view version, bool is_of_collectors);

}  // namespace hca
