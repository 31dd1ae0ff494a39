#pragma once

#include <string>

#include "exporter/status/overview.h"

namespace hca {

// The overview for a terminal. Rows that need attention start with `!`.
std::string doctor_text(const Overview& overview);

}  // namespace hca
