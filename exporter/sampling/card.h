#pragma once

#include <array>
#include <list>
#include <memory>
#include <vector>

#include "collectors/core/collector.h"

namespace hca {

struct Task;
class Card;

// A count for each Reach.
class ByReach {
 public:
  static constexpr std::array kAll{Reach::kMemory, Reach::kPortState, Reach::kCounters,
                                   Reach::kHardware};

  unsigned& operator[](Reach reach) { return counts_.at(static_cast<size_t>(reach)); }
  unsigned operator[](Reach reach) const { return counts_.at(static_cast<size_t>(reach)); }

 private:
  std::array<unsigned, kAll.size()> counts_{};
};

// One device on a card, or a debugfs directory that has no device, or the host.
struct Function {
  std::shared_ptr<Card> card;
  std::vector<const Task*> unfinished{};  // waiting or running, but not stuck
  ByReach stuck{};
  ByReach stuck_in_debugfs{};  // of those
};

// Decides which read goes next among functions that share one firmware. A read makes one call at a
// time, so a limit on reads is a limit on calls. It is guarded by the scheduler's lock.
class Card {
 public:
  static constexpr unsigned kMaxFirmwareReads = 4;
  static constexpr unsigned kMaxMemoryReads = 4;
  // With this many stuck reads of one reach, the card's other functions would only hang too.
  static constexpr unsigned kMaxStuckReads = 8;

  // False if the read would join others that are stuck.
  [[nodiscard]] bool may_try(const Task& task) const;

  void add(std::shared_ptr<Task> task);

  // The waiting task that should start now, if any may.
  [[nodiscard]] bool has_next();
  std::shared_ptr<Task> take_next();

  void finish(const Task& task);

  // Frees the place of a running task, and returns the waiting ones that must now be skipped.
  std::vector<std::shared_ptr<Task>> give_up_on(const Task& task);
  void finish_stuck(const Task& task);

  // The longest call, since `start`, that holds up a waiting task.
  [[nodiscard]] Clock::duration longest_call_ahead_of(const Task& task,
                                                      Clock::time_point start) const;

  [[nodiscard]] bool is_busy() const { return !running_.empty(); }

  bool summoned = false;  // a worker is on its way
  bool hurried = false;   // its reads take long enough to be worth a thread each

 private:
  using Queue = std::list<std::shared_ptr<Task>>;

  std::pair<Queue*, Queue::iterator> find_next();
  [[nodiscard]] bool has_room_for(Reach reach) const;
  [[nodiscard]] bool is_next_on_its_function(const Task& task) const;

  std::array<Queue, ByReach::kAll.size()> waiting_;
  std::vector<const Task*> running_;
  ByReach running_by_reach_;
  ByReach stuck_;
};

}  // namespace hca
