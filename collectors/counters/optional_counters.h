#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectors/core/backoff.h"
#include "collectors/core/collector.h"
#include "collectors/counters/counter_mapper.h"
#include "collectors/kernel/rdma_netlink.h"

namespace hca {

// The counters that `rdma statistic set` switches on, which sysfs never shows. It switches nothing
// on, and costs no firmware command while all are off.
class OptionalCounters {
 public:
  OptionalCounters(const Device& device, const ReaderContext& context);

  // False once it is known that the device has none.
  bool read(const Reading& reading, Batch& batch);

 private:
  struct Port {
    uint32_t number;
    bool has_none = false;
    std::vector<std::string> names{};  // those that are on
    std::unique_ptr<CounterMapper> mapper{};
    Backoff backoff{};
  };

  void find_those_on(Port& port);

  const Device& device_;
  Catalog& catalog_;
  RdmaNetlink netlink_;
  std::vector<Port> ports_;
  Periodic search_;
};

}  // namespace hca
