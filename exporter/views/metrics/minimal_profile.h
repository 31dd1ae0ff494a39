#pragma once

#include <string_view>

namespace hca {

// The families on the page under `metric.profile=minimal`, as patterns split by spaces.
std::string_view minimal_profile();

bool in_minimal_profile(std::string_view family);

}  // namespace hca
