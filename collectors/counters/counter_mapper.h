#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/batch.h"
#include "collectors/core/catalog.h"
#include "collectors/core/zero_guard.h"
#include "collectors/counters/port_counter_table.h"
#include "collectors/drivers/table.h"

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

// A common name's value: the sum of some of a CounterMapper's, which must outlive it.
struct CommonSum {
  const PortCounter* row;
  std::vector<const std::optional<uint64_t>*> terms;

  [[nodiscard]] std::optional<Integer> value() const;
  void add(const Labels& port, Batch& batch) const;
};

// Turns a driver's named counters into series, whatever kind of file they came from.
class CounterMapper {
 public:
  struct Counter {
    std::string_view name;
    size_t position;
    const Family* family;
    Labels labels;
    bool fails_as_zero;
    bool may_be_unwritten;
    ZeroGuard zero_guard{};
    std::optional<uint64_t> value{};
  };

  // Counters that no wanted family needs are left out.
  CounterMapper(const CounterOrigin& origin, std::span<const std::string> names, Catalog& catalog);

  // Adds the series under the driver's own names. `value_of(i)` gives the value of name i if it
  // has one, and is asked in order, but only for names that make a series.
  template <class ValueOf>
  void add(Batch& batch, ValueOf value_of) {
    for (Counter& counter : counters_) take(counter, value_of(counter.position), batch);
    for (const Problem& problem : refused_names_) batch.read_error(problem);
  }

  // The common names that these counters can give, which follow each `add`.
  [[nodiscard]] std::vector<CommonSum> common_sums() const;

  // After a reset, a fall to 0 is no sign of a failed query.
  void note_reset();

  [[nodiscard]] const std::vector<Counter>& counters() const { return counters_; }
  [[nodiscard]] bool empty() const { return counters_.empty(); }

 private:
  void drop_unwanted(const Catalog& catalog);
  void take(Counter& counter, std::optional<uint64_t> value, Batch& batch) const;
  [[nodiscard]] std::optional<CommonSum> find(const Driver& driver, const PortCounter& row) const;

  const Driver* driver_;
  std::vector<Counter> counters_;
  std::vector<Problem> refused_names_;
};

// For Collector::families: `own`, and the common families that the driver's counters can give.
std::vector<const Family*> counter_families(const Driver& driver, std::vector<const Family*> own);

}  // namespace hca
