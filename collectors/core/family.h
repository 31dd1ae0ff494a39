#pragma once

#include <string_view>

namespace hca {

enum class Type { kCounter, kGauge, kInfo, kUntyped };

// A metric's name, type and help. Samples refer to a family by address, so each name has one
// object: a constant listed by its collector (`inline constexpr` if shared), or one from Catalog.
struct Family {
  std::string_view name;  // as queried: counters end in _total, infos in _info
  Type type;
  std::string_view labels;  // space-separated, for the reference page
  std::string_view help;
};

// What OpenMetrics puts after a family's name to name its samples.
constexpr std::string_view sample_suffix(Type type) {
  if (type == Type::kCounter) return "_total";
  return type == Type::kInfo ? "_info" : "";
}

// The name without that suffix.
constexpr std::string_view stem(const Family& family) {
  return family.name.substr(0, family.name.size() - sample_suffix(family.type).size());
}

}  // namespace hca
