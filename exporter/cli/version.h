#pragma once

#include <string_view>

namespace hca {

std::string_view version();

// Such as 0123456789ab, with -dirty if files had been changed since; or "unknown".
std::string_view commit();

}  // namespace hca
