#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/duration.h"
#include "base/result.h"

namespace hca {

enum class SettingKind {
  kText,
  kPath,
  kSwitch,
  kDuration,
  kCount,
  kPattern,
  kAddress,
  kList,   // comma-separated as a flag, a list in the file
  kPairs,  // a=b,c=d as a flag, a list or a mapping in the file
};

// Declared once; the flag, the key in the file, --help and the reference page follow from it.
struct Setting {
  std::string_view name;  // dotted, as in the flag
  SettingKind kind;
  std::string_view fallback;  // as a user would write it; empty for none
  std::string_view help;
  std::string_view choices{};                              // space-separated, if limited to some
  Result<void> (*check)(std::string_view text) = nullptr;  // beyond what the kind demands
};

// The values in force. They were checked against their Setting on the way in, so reading one
// cannot fail, and one that was not given reads as its fallback.
class Settings {
 public:
  void set(std::string_view name, std::string value);

  [[nodiscard]] bool has(const Setting& setting) const { return values_.contains(setting.name); }
  [[nodiscard]] std::string text(const Setting& setting) const;
  [[nodiscard]] bool enabled(const Setting& setting) const;
  [[nodiscard]] Duration duration(const Setting& setting) const;
  [[nodiscard]] uint64_t count(const Setting& setting) const;
  [[nodiscard]] std::vector<std::string> list(const Setting& setting) const;
  [[nodiscard]] std::map<std::string, std::string> pairs(const Setting& setting) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace hca
