#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "collectors/core/zero_guard.h"
#include "collectors/kernel/attribute.h"

namespace hca {

// The ways in which a driver's counter files depart from the common rules.
struct CounterQuirks {
  unsigned word_bytes = 4;
  std::string_view constant_files{};  // in counters/, always 0; space-separated
  bool makes_up_zeros = false;        // a failed query can read as 0
  bool all_ones_is_unknown = false;
  bool hw_counters_read_elsewhere = false;
};

CounterQuirks counter_quirks(std::string_view driver);

// One counter's file, giving only the values that can be believed.
class CounterFile {
 public:
  CounterFile(SysfsDirectory directory, std::string name)
      : attribute_(std::move(directory), std::move(name)) {}

  void read(const CounterQuirks& quirks, Batch& batch);
  void note_reset() {
    attribute_.end_backoff();
    zero_guard_ = {};
  }

  // What the last read gave.
  [[nodiscard]] const std::optional<uint64_t>& value() const { return value_; }
  [[nodiscard]] const std::string& name() const { return attribute_.name(); }

 private:
  Attribute attribute_;
  std::optional<uint64_t> value_;
  ZeroGuard zero_guard_;
};

}  // namespace hca
