#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hca {

// The one of `known` that was most likely meant, or nothing if none is close.
std::string nearest(std::string_view typed, std::span<const std::string> known);

}  // namespace hca
