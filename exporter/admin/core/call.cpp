#include "exporter/admin/core/call.h"

#include <cmath>
#include <stdexcept>
#include <tuple>

#include "base/text.h"

namespace hca {
namespace {

using Event = Json::parse_event_t;

// A value that no field can have becomes std::monostate.
Fields::Value value_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) return json.get<Fields::Words>();
  if (json.is_number_float()) {
    // 1e6 is a whole number too.
    const auto number = json.get<double>();
    if (std::abs(number) < 1e15 && number == std::trunc(number)) return json.get<int64_t>();
  } else if (json.is_number_unsigned() ? json.get<uint64_t>() <= INT64_MAX : json.is_number()) {
    return json.get<int64_t>();
  }
  return {};
}

struct AsJson {
  Json operator()(std::monostate /*none*/) const { return nullptr; }
  Json operator()(const auto& value) const { return value; }
};

// What is wrong with this step of the parser, in the field `key`.
std::string mistake_in(int depth, Event event, const Json& json, const std::string& key) {
  const bool is_object = event == Event::object_start || event == Event::object_end;
  if (depth == 0) return is_object ? "" : "expected a JSON object";
  if (depth == 1) return is_object ? in_quotes(key) + ": no field takes an object" : "";
  return json.is_string() ? ""
                          : in_quotes(key) + ": a list may hold only strings, such as \"0x0a\"";
}

}  // namespace

Result<Fields> parse_fields(std::string_view text) {
  if (trim(text).empty()) return refuse(Refusal::kMalformed, "expected a JSON object");
  // The parser would take a NUL for the end.
  if (text.find('\0') != std::string_view::npos) {
    return refuse(Refusal::kMalformed, "not valid JSON in UTF-8: it holds a NUL byte");
  }
  Fields fields;
  std::string key;
  // Step by step, so that a repeated key is seen and nothing nested is ever built.
  const auto step = [&](int depth, Event event, const Json& json) {
    std::string mistake = mistake_in(depth, event, json, key);
    if (mistake.empty() && depth == 1 && event != Event::array_start) {
      if (event == Event::key) {
        key = json.get<std::string>();
      } else if (!fields.add(key, value_of(json))) {
        mistake = in_quotes(key) + " is given twice";
      }
    }
    if (!mistake.empty()) throw std::invalid_argument(mistake);  // nothing else stops the parser
    return true;
  };
  try {
    std::ignore = Json::parse(text, step);
  } catch (const Json::parse_error& error) {
    return refuse(Refusal::kMalformed,
                  "not valid JSON in UTF-8: see byte " + std::to_string(error.byte));
  } catch (const Json::out_of_range&) {
    return refuse(Refusal::kMalformed, "not valid JSON: a number is too large");
  } catch (const std::invalid_argument& mistake) {
    return refuse(Refusal::kMalformed, mistake.what());
  }
  return fields;
}

Json to_json(const Description& description) {
  Json object = Json::object();
  for (const auto& [name, value] : description) object[name] = std::visit(AsJson(), value);
  return object;
}

Json to_json(const std::vector<PlannedWrite>& steps) {
  Json list = Json::array();
  for (const PlannedWrite& step : steps)
    list.push_back({{"to", step.destination}, {"value", step.value}});
  return list;
}

Result<void> check_steps(const std::vector<PlannedWrite>& steps) {
  for (const PlannedWrite& step : steps) {
    if (auto allowed = step.check(); !allowed) return as_refusal(allowed.error());
  }
  return {};
}

}  // namespace hca
