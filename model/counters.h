#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/families/family.h"
#include "model/value.h"

namespace hca {

// One of the counters that every vendor shares: a family that has a kind, and one of its variants.
struct Counter {
  const Family* family = nullptr;
  uint8_t variant = 0;

  // Nothing if the family has no such variant, or no counter has that name.
  static std::optional<Counter> of(const Family& family, std::string_view variant);
  static std::optional<Counter> named(std::string_view name);

  // Its public name, such as symbol_errors or ethernet_discards_receive.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string_view variant_name() const;
  [[nodiscard]] CounterKind kind() const { return family->kind; }
  // Errors and retries are events, which the history keeps.
  [[nodiscard]] bool is_event() const {
    return kind() == CounterKind::kError || kind() == CounterKind::kRetry;
  }
  bool operator==(const Counter&) const = default;
  bool operator<(const Counter& other) const {
    return family != other.family ? family->name < other.family->name : variant < other.variant;
  }
};

struct Count : Counter {
  bool is_saturated = false;
  bool is_doubted = false;  // in a known state: it has read 0 since, which may have been a failure
  Value value{};
  double read_at = 0;

  [[nodiscard]] Counter counter() const { return {family, variant}; }
};

using Counts = std::vector<Count>;

template <class MaybeConstCounts>
auto* count_of(MaybeConstCounts& counts, const Counter& counter) {
  for (auto& count : counts) {
    if (counter == count) return &count;
  }
  return decltype(counts.data())();
}

}  // namespace hca
