#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "collectors/core/batch.h"
#include "collectors/core/catalog.h"

namespace prometheus {
class Registry;
class Counter;
class Gauge;
}  // namespace prometheus

namespace hca {

// The daemon's own counters and gauges. They live in a prometheus-cpp Registry, are declared as
// Family constants like all others, and join the page through add_to. Thread-safe.
class OwnMetrics {
 public:
  using LabelValues = std::map<std::string, std::string>;

  explicit OwnMetrics(Catalog& catalog);
  ~OwnMetrics();

  // Made at 0 on first use. Callers include <prometheus/counter.h> or <prometheus/gauge.h>.
  prometheus::Counter& counter(const Family& family, const LabelValues& labels = {});
  prometheus::Gauge& gauge(const Family& family, const LabelValues& labels = {});

  void add_to(Batch& batch) const;

 private:
  void declare(const Family& family);

  Catalog& catalog_;
  std::unique_ptr<prometheus::Registry> registry_;
  mutable std::mutex mutex_;
  std::map<std::string, const Family*, std::less<>> families_;
};

}  // namespace hca
