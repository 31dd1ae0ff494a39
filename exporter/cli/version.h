#pragma once

#include <string_view>

namespace hca {

std::string_view version();

}  // namespace hca
