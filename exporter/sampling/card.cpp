#include "exporter/sampling/card.h"

#include <algorithm>

#include "exporter/sampling/task.h"

namespace hca {
namespace {

bool needs_firmware(const Task& task) { return task.reach() != Reach::kMemory; }

bool reads_debugfs(const Task& task) { return !task.source.collector().debug_root.empty(); }

// A function's reads take turns, in the order of their collectors. A read never waits for one of
// lower rank, so nothing holds up port state; nor for one that was asked for after it, so nothing
// waits for ever. Memory and firmware do not wait for each other.
bool goes_before(const Task& first, const Task& second) {
  return first.function == second.function && needs_firmware(first) == needs_firmware(second) &&
         first.rank < second.rank && first.requested <= second.requested;
}

}  // namespace

bool Card::may_try(const Task& task) const {
  constexpr unsigned kMaxStuckDebugFiles = 2;
  const ByReach& stuck = task.function->stuck;
  const Reach reach = task.reach();
  // An adapter's identity, links and temperature explain a hang, so debug files must not stop them.
  const bool is_spared =
      !reads_debugfs(task) && (reach == Reach::kMemory || reach == Reach::kHardware);
  const unsigned spare = is_spared ? 2 : 1;
  if (reach == Reach::kMemory) {
    return stuck[reach] < spare * kMaxStuckDebugFiles && stuck_[reach] < spare * kMaxStuckReads;
  }
  const bool firmware_hangs = stuck[Reach::kPortState] + stuck[Reach::kCounters] > 0 ||
                              stuck_[Reach::kPortState] >= kMaxStuckReads;
  const unsigned excused = is_spared ? task.function->stuck_in_debugfs[reach] : 0;
  return !firmware_hangs && stuck[reach] == excused && stuck_[reach] < spare * kMaxStuckReads;
}

void Card::add(std::shared_ptr<Task> task) {
  task->function->unfinished.push_back(task.get());
  Queue& queue = waiting_.at(static_cast<size_t>(task->reach()));
  queue.push_back(std::move(task));
}

// Port state always has a place left for it, and so have counters.
bool Card::has_room_for(Reach reach) const {
  const ByReach& running = running_by_reach_;
  if (reach == Reach::kMemory) return running[reach] < kMaxMemoryReads;
  const unsigned later = running[Reach::kCounters] + running[Reach::kHardware];
  if (running[Reach::kPortState] + later >= kMaxFirmwareReads) return false;
  if (reach == Reach::kPortState) return true;
  return later < kMaxFirmwareReads - 1 &&
         (reach == Reach::kCounters || running[reach] < kMaxFirmwareReads - 2);
}

bool Card::is_next_on_its_function(const Task& task) const {
  // One collector with long reads must not take both places that the others share.
  const auto same_collector = [&](const Task* other) { return other->rank == task.rank; };
  if (task.reach() == Reach::kHardware && std::ranges::any_of(running_, same_collector)) {
    return false;
  }
  return std::ranges::none_of(task.function->unfinished,
                              [&](const Task* other) { return goes_before(*other, task); });
}

// A reach that has nothing running goes first, so that a busy one cannot starve it.
std::pair<Card::Queue*, Card::Queue::iterator> Card::find_next() {
  for (const bool already_running : {false, true}) {
    for (const Reach reach : ByReach::kAll) {
      if ((running_by_reach_[reach] > 0) != already_running || !has_room_for(reach)) continue;
      Queue& queue = waiting_.at(static_cast<size_t>(reach));
      const auto next = std::ranges::find_if(
          queue, [this](const auto& task) { return is_next_on_its_function(*task); });
      if (next != queue.end()) return {&queue, next};
    }
  }
  return {};
}

bool Card::has_next() { return find_next().first != nullptr; }

std::shared_ptr<Task> Card::take_next() {
  const auto [queue, next] = find_next();
  if (queue == nullptr) return nullptr;
  std::shared_ptr<Task> task = std::move(*next);
  queue->erase(next);
  running_.push_back(task.get());
  ++running_by_reach_[task->reach()];
  return task;
}

void Card::finish(const Task& task) {
  std::erase(running_, &task);
  --running_by_reach_[task.reach()];
  std::erase(task.function->unfinished, &task);
}

std::vector<std::shared_ptr<Task>> Card::give_up_on(const Task& task) {
  finish(task);
  ++stuck_[task.reach()];
  ++task.function->stuck[task.reach()];
  if (reads_debugfs(task)) ++task.function->stuck_in_debugfs[task.reach()];
  std::vector<std::shared_ptr<Task>> skipped;
  for (Queue& queue : waiting_) {
    queue.remove_if([&](const std::shared_ptr<Task>& waiting) {
      if (may_try(*waiting)) return false;
      std::erase(waiting->function->unfinished, waiting.get());
      skipped.push_back(waiting);
      return true;
    });
  }
  return skipped;
}

void Card::finish_stuck(const Task& task) {
  --stuck_[task.reach()];
  --task.function->stuck[task.reach()];
  if (reads_debugfs(task)) --task.function->stuck_in_debugfs[task.reach()];
}

// It waits for every read of its function that goes before it, but for any one place on the card.
Clock::duration Card::longest_call_ahead_of(const Task& task, Clock::time_point start) const {
  Clock::duration on_function{};
  std::optional<Clock::duration> on_card;
  for (const Task* running : running_) {
    if (needs_firmware(*running) != needs_firmware(task)) continue;
    const Clock::duration longest = running->source.kernel().longest_call_since(start);
    if (goes_before(*running, task)) on_function = std::max(on_function, longest);
    on_card = std::min(on_card.value_or(longest), longest);
  }
  return std::max(on_function, on_card.value_or(on_function));
}

}  // namespace hca
