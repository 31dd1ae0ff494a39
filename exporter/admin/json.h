#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "collectors/control/control.h"

namespace hca {

using Json = nlohmann::ordered_json;

// One flat JSON object, with no key twice. Its values are scalars or lists of strings.
Result<Fields> parse_fields(std::string_view text);

Json to_json(const Description& description);
Json to_json(const std::vector<Step>& steps);

// Bytes that are not UTF-8 are replaced. A negative indent gives one line.
std::string print(const Json& json, int indent = -1);

}  // namespace hca
