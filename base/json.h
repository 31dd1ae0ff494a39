#pragma once

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

namespace hca {

// JSON output keeps its members in order, and replaces bytes that are not UTF-8.
using Json = nlohmann::ordered_json;

inline std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A whole number is written without a fraction.
inline Json json_number(double number) {
  constexpr double kLargestWhole = 9e15;
  const bool is_whole = std::abs(number) < kLargestWhole && number == std::floor(number);
  return is_whole ? Json(static_cast<int64_t>(number)) : Json(number);
}

// JSON readers go no further than 64 bits.
inline Json json_count(__uint128_t count) {
  return count > UINT64_MAX ? UINT64_MAX : static_cast<uint64_t>(count);
}

// Indented, with a newline at its end.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hca
