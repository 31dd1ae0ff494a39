#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hca {

std::string lower_case(std::string_view text);

// The one of `known` that was most likely meant, or nothing if none is close.
std::string nearest(std::string_view typed, std::span<const std::string> known);

}  // namespace hca
