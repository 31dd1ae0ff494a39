#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hca {

enum class Type : uint8_t { kCounter, kGauge, kInfo, kUntyped };

// The smallest metric.profile that writes a family.
enum class Profile : uint8_t { kDefault, kMinimal };

// What a common counter counts. One that has a kind is part of the HostState.
enum class CounterKind : uint8_t { kNone, kTraffic, kError, kRetry, kCongestion, kSignal };

// A metric's name, type and help. Samples refer to a family by address, so each name has one
// object: a constant in model/families/ or in a driver's folder, or one from the Catalog.
struct Family {
  std::string_view name;  // as queried: it has the unit, and counters end in _total, infos in _info
  Type type;
  std::string_view labels;  // space-separated, for the reference page
  std::string_view help;
  Profile profile = Profile::kDefault;
  CounterKind kind = CounterKind::kNone;
  std::string_view noun{};  // for one of what it counts or measures: "symbol error"
  // A label that splits a counter into several, and then the values that it can have.
  std::string_view variants{};
  // The common family as which a driver's own is taken into the HostState.
  const Family* read_as = nullptr;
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

// As in Prometheus, a name that starts with two underscores is never exported.
constexpr bool is_internal(const Family& family) { return family.name.starts_with("__"); }

// The base unit, which ends the name. It is empty for a plain number.
constexpr std::string_view unit_of(const Family& family) {
  for (const std::string_view unit :
       {"bytes_per_second", "transfers_per_second", "bytes", "seconds", "celsius", "volts", "watts",
        "amperes", "lanes", "ratio"}) {
    if (stem(family).ends_with(unit)) return unit;
  }
  return "";
}

// Whether an old value may be written for a read that is late. A counter that is always rising
// would look flat and then jump, and so give two wrong rates.
constexpr bool may_stand_in(const Family& family) {
  return family.kind == CounterKind::kError ||
         (family.type != Type::kCounter && family.type != Type::kUntyped);
}

}  // namespace hca
