#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace hca {

// JSON output keeps its members in order, and replaces bytes that are not UTF-8.
using Json = nlohmann::ordered_json;

inline std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Indented, with a newline at its end.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hca
