#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/batch.h"
#include "collectors/core/catalog.h"
#include "collectors/core/driver.h"
#include "collectors/core/zero_guard.h"
#include "collectors/counters/port_counter_table.h"

namespace hca {

// What a driver's name for a counter says.
struct CounterName {
  std::string base;
  std::string_view index_label{};  // vl, engine, context or lane; empty if it has no index
  uint64_t index = 0;
  bool fails_as_zero = false;  // even if the driver's other counters do not

  bool operator==(const CounterName&) const = default;
};

// Where a list of counters comes from.
struct CounterOrigin {
  const Driver& driver;
  std::string path;
  std::string device;
  std::optional<uint32_t> port{};
  std::string_view unwritten{};  // a list of those that may never be written, so that 0 is unknown
  Result<CounterName> (*parse_name)(std::string_view) = nullptr;
};

// What a list of names gives. Like ports share one.
struct CounterPlan {
  struct Counter {
    CounterName name;
    size_t position;  // in the list
    const Family* family;
    bool may_be_unwritten;
  };
  struct Sum {
    const PortCounter* row;
    std::vector<size_t> terms;  // places in `counters`
  };

  std::vector<Counter> counters;
  std::vector<Sum> sums;
  std::vector<Error> refused_names;
};

// What one port knows of one of its plan's counters.
struct CounterState {
  static constexpr uint32_t kNoSample = UINT32_MAX;

  uint32_t sample = kNoSample;  // its place in the batch that is being filled
  ZeroGuard zero_guard{};
  bool was_written = false;
};

// A common name's value: the sum of some of a CounterMapper's, which must outlive it and have just
// added them to the batch.
struct CommonSum {
  const CounterPlan::Sum* plan;
  const CounterState* states;

  [[nodiscard]] const PortCounter* row() const { return plan->row; }
  [[nodiscard]] bool has_value() const;
  void add(const Labels& port, Batch& batch) const;
};

// Turns a driver's named counters into series, whatever kind of file they came from.
class CounterMapper {
 public:
  // Counters that no wanted family needs are left out.
  CounterMapper(const CounterOrigin& origin, std::span<const std::string> names, Catalog& catalog);

  // Adds the series under the driver's own names. `value_of(i)` gives the value of name i if it
  // has one, and is asked in order, but only for names that make a series.
  template <class ValueOf>
  void add(Batch& batch, ValueOf value_of) {
    for (size_t i = 0; i < states_.size(); ++i) take(i, value_of(counters()[i].position), batch);
    for (const Error& error : plan_->refused_names) batch.read_error(path_, error);
  }

  // The common names that these counters can give, which follow each `add`.
  [[nodiscard]] std::vector<CommonSum> common_sums() const;

  // The positions of the names that the wanted families need, in order.
  [[nodiscard]] std::vector<size_t> needed_for(const FamilyFilter& wanted) const;

  // After a reset, a fall to 0 is no sign of a failed query.
  void note_reset();

  [[nodiscard]] const std::vector<CounterPlan::Counter>& counters() const {
    return plan_->counters;
  }
  [[nodiscard]] bool empty() const { return states_.empty(); }

 private:
  void take(size_t place, std::optional<uint64_t> value, Batch& batch);

  const Driver* driver_;
  std::shared_ptr<const CounterPlan> plan_;
  std::vector<CounterState> states_;
  std::vector<Labels> labels_;  // one for all, or one for each if any has an index
  std::string path_;            // only if a name was refused
};

// For Collector::families: `own`, and the common families that the driver's counters can give.
std::vector<const Family*> counter_families(const Driver& driver, std::vector<const Family*> own);

}  // namespace hca
