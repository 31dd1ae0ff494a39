#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "base/result.h"

namespace hca {

// Parses a JSON file from anyone, as any editor saves it. What is too deep or has too many values
// is refused before anything is built. An error names the line.
Result<nlohmann::json> parse_json_text(std::string_view bytes);

}  // namespace hca
