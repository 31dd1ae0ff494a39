#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "collectors/control/control.h"

namespace hca {

// One flat JSON object, with no key twice. Its values are scalars or lists of strings.
Result<Fields> parse_fields(std::string_view text);

Json to_json(const Description& description);
Json to_json(const std::vector<PlannedWrite>& steps);

}  // namespace hca
