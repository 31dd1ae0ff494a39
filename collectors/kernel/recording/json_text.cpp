#include "collectors/kernel/recording/json_text.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "base/text.h"

namespace hca {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxDepth = 16;
constexpr size_t kMaxValues = 4'000'000;

class ShapeCheck : public Json::json_sax_t {
 public:
  explicit ShapeCheck(std::string_view text) : text_(text) {}

  [[nodiscard]] const std::string& mistake() const { return mistake_; }

  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(int64_t /*value*/) override { return count(); }
  bool number_unsigned(uint64_t /*value*/) override { return count(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return count(); }
  bool string(std::string& /*value*/) override { return count(); }
  bool binary(Json::binary_t& /*value*/) override { return count(); }
  bool start_object(size_t /*size*/) override { return enter(); }
  bool start_array(size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(std::string& name) override {
    return open_.back().insert(name).second ||
           stop(fmt::format("the key '{}' is repeated", clean_text(name.substr(0, 80))));
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    const auto line = std::ranges::count(text_.substr(0, position - 1), '\n') + 1;
    if (position > text_.size()) return stop(fmt::format("it is cut short, at line {}", line));
    return stop(fmt::format("line {} is not valid JSON", line));
  }

 private:
  bool count() {
    return ++values_ <= kMaxValues || stop(fmt::format("it has more than {} values", kMaxValues));
  }

  bool enter() {
    open_.emplace_back();
    if (open_.size() <= kMaxDepth) return count();
    return stop(fmt::format("it is nested more than {} deep", kMaxDepth));
  }

  bool leave() {
    open_.pop_back();
    return true;
  }

  bool stop(std::string mistake) {
    mistake_ = std::move(mistake);
    return false;
  }

  std::string_view text_;
  std::vector<std::set<std::string>> open_;  // the keys so far, at each depth
  size_t values_ = 0;
  std::string mistake_;
};

Result<Json> parse_utf8(std::string_view text) {
  if (text.empty()) return failure("it is empty");
  // The parser would take a NUL for the end.
  if (text.find('\0') != std::string_view::npos) {
    return failure("it is not text: unpack it first if it is compressed");
  }
  ShapeCheck check(text);
  if (!Json::sax_parse(text, &check)) return failure(check.mistake());
  return Json::parse(text);
}

}  // namespace

Result<Json> parse_json_text(std::string_view bytes) {
  // Notepad's "Unicode" and PowerShell's `>` write UTF-16, with this mark in front.
  const bool low_byte_first = bytes.starts_with("\xff\xfe");
  if (!low_byte_first && !bytes.starts_with("\xfe\xff")) return parse_utf8(bytes);
  std::u16string units;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto byte = [&](bool second) { return static_cast<uint8_t>(bytes[second ? i + 1 : i]); };
    units.push_back(static_cast<char16_t>(byte(low_byte_first) << 8 | byte(!low_byte_first)));
  }
  try {
    return parse_utf8(utf8::utf16to8(units));
  } catch (const utf8::exception&) {
    return failure("it is not valid UTF-16");
  }
}

}  // namespace hca
