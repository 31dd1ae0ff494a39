#pragma once

#include <span>

#include "exporter/health/finding.h"

namespace hca {

// Every check, the most serious first.
std::span<const Check> checks();

}  // namespace hca
