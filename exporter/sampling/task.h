#pragma once

#include <memory>
#include <vector>

#include "exporter/sampling/card.h"
#include "exporter/sampling/source.h"

namespace hca {

// A source and its place in the schedule. All but `source` is guarded by the scheduler's lock.
struct Task {
  enum class State { kIdle, kWaiting, kRunning, kStuck };

  Task(const Collector& collector, Target target, const ReaderContext& context, GroupedLog& log)
      : source(collector, std::move(target), context, log) {}

  [[nodiscard]] Reach reach() const { return source.collector().reach; }

  Source source;
  Duration min_interval{};
  size_t rank = 0;  // its collector's place in the order of a device's reads
  std::shared_ptr<Function> function;
  std::shared_ptr<const Host> host;

  State state = State::kIdle;
  Renewal renewal = Renewal::kNone;
  bool logged_late = false;
  Clock::time_point requested{};
  Clock::time_point started{};
  Clock::time_point answered{};  // stamped under the lock, so never before a waiter's start
  Clock::time_point forgotten{};
  std::shared_ptr<const Report> last;
  std::vector<size_t*> waiters;  // each scrape's count of reads that it still waits for
};

}  // namespace hca
