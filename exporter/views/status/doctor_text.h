#pragma once

#include <string>

#include "exporter/views/status/overview.h"

namespace hca {

// The overview for a terminal. Rows that need attention start with `!`.
std::string doctor_text(const Overview& overview);

// The same for a program. Each table is a list of objects, with a member for each column.
std::string doctor_json(const Overview& overview);

}  // namespace hca
