#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "exporter/admin/faults/faults.h"

namespace hca {

// The metrics of our faults. Where faults are allowed, one lasting thread does the reading, so that
// a scrape neither starts a thread nor waits for a stuck driver. While a lease is held, that thread
// also keeps its entry in path.state, should the directory be removed or replaced. Thread-safe.
class FaultMonitor {
 public:
  explicit FaultMonitor(Faults& faults);

  // Waits only briefly for fresh numbers, and never past `deadline`.
  void collect(Batch& batch, Clock::time_point deadline);

  // If not, the destructor could block.
  bool idle();

 private:
  void run(const std::stop_token& stop);
  std::vector<FaultSite> refresh(Clock::time_point deadline);

  Faults& faults_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  uint64_t asked_ = 0;  // how many refreshes scrapes have asked for
  uint64_t answered_ = 0;
  std::vector<FaultSite> present_;
  std::jthread thread_;
};

}  // namespace hca
