#include "exporter/admin/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace hca {
namespace {

// Event by event, so that a repeated key is seen and nothing nested is ever built.
class FieldReader : public nlohmann::json_sax<Json> {
 public:
  Result<Fields> result() && {
    if (!mistake_.empty()) return refuse(Refusal::kMalformed, mistake_);
    return std::move(fields_);
  }

  bool null() override { return value({}); }
  bool boolean(bool flag) override { return value(flag); }
  bool binary(binary_t& /*bytes*/) override { return value({}); }
  bool number_integer(int64_t number) override { return value(number); }

  bool number_unsigned(uint64_t number) override {
    return number <= INT64_MAX ? value(static_cast<int64_t>(number)) : value({});
  }

  // 1e6 is a whole number too.
  bool number_float(double number, const std::string& /*text*/) override {
    const bool whole = std::abs(number) < 1e15 && number == std::trunc(number);
    return whole ? value(static_cast<int64_t>(number)) : value({});
  }

  bool string(std::string& text) override {
    if (!list_) return value(std::move(text));
    list_->push_back(std::move(text));
    return true;
  }

  bool key(std::string& name) override {
    key_ = std::move(name);
    return true;
  }

  bool start_object(size_t /*size*/) override { return !std::exchange(open_, true) || misplaced(); }
  bool end_object() override { return true; }

  bool start_array(size_t /*size*/) override {
    if (!open_ || list_) return misplaced();
    list_.emplace();
    return true;
  }

  bool end_array() override {
    return value(std::exchange(list_, std::nullopt).value_or(Fields::Words()));
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return stop("not valid JSON in UTF-8: see byte " + std::to_string(position));
  }

 private:
  bool value(Fields::Value scalar) {
    if (!open_ || list_) return misplaced();
    return fields_.add(key_, std::move(scalar)) || stop(in_quotes(key_) + " is given twice");
  }

  bool misplaced() {
    if (!open_) return stop("expected a JSON object");
    return stop(in_quotes(key_) + (list_ ? ": a list may hold only strings, such as \"0x0a\""
                                         : ": no field takes an object"));
  }

  bool stop(std::string mistake) {
    mistake_ = std::move(mistake);
    return false;
  }

  Fields fields_;
  bool open_ = false;
  std::string key_;
  std::optional<Fields::Words> list_;
  std::string mistake_;
};

}  // namespace

Result<Fields> parse_fields(std::string_view text) {
  if (trim(text).empty()) return refuse(Refusal::kMalformed, "expected a JSON object");
  // The parser would take a NUL for the end.
  if (text.find('\0') != std::string_view::npos) {
    return refuse(Refusal::kMalformed, "not valid JSON in UTF-8: it holds a NUL byte");
  }
  FieldReader reader;
  Json::sax_parse(text, &reader);
  return std::move(reader).result();
}

Json to_json(const Description& description) {
  Json object = Json::object();
  for (const auto& [name, value] : description) {
    object[name] = std::visit(
        []<class T>(const T& held) {
          if constexpr (std::is_same_v<T, std::monostate>) {
            return Json();
          } else {
            return Json(held);
          }
        },
        value);
  }
  return object;
}

Json to_json(const std::vector<Step>& steps) {
  Json list = Json::array();
  for (const Step& step : steps) list.push_back({{"to", step.destination}, {"value", step.value}});
  return list;
}

}  // namespace hca
