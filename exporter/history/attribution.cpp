#include "exporter/history/attribution.h"

#include <array>
#include <set>

#include "model/families/port_counters.h"
#include "model/families/workload.h"

namespace hca {
namespace {

constexpr auto kTrafficFamilies = std::to_array<std::pair<const Family*, const Family*>>({
    {&family::kPortReceiveBytes, &family::kWorkloadReceiveBytes},
    {&family::kPortTransmitBytes, &family::kWorkloadTransmitBytes},
    {&family::kPortReceivePackets, &family::kWorkloadReceivePackets},
    {&family::kPortTransmitPackets, &family::kWorkloadTransmitPackets},
});

constexpr Followed kAttributed{[](const Adapter& /*adapter*/) { return true; },
                               [](const Counter& counter) {
                                 return counter.is_event() ||
                                        counter.kind() == CounterKind::kTraffic;
                               }};

using Users = std::optional<std::vector<User>>;

// Where one end of the step is not known, any other user may have been there.
User user_between(const Users& before, const Users& after) {
  std::set<User> users;
  for (const Users* end : {&before, &after}) {
    *end ? users.insert((*end)->begin(), (*end)->end()) : void(users.insert({"unknown"}));
  }
  if (users.empty()) return {"none"};
  return users.size() > 1 || users.begin()->kind == "other" ? User{"shared"} : *users.begin();
}

Users users_of(const Adapter* adapter) {
  return adapter != nullptr && adapter->has_users_read ? Users(adapter->users) : std::nullopt;
}

bool has_counted(const Step& step, size_t place, const Adapter& adapter) {
  const auto first = std::ranges::lower_bound(step.increases, place, {}, &Increase::adapter);
  const auto is_slow = [](const FailedRead& read) {
    return read.part == FailedRead::Part::kCounters;
  };
  return (first != step.increases.end() && first->adapter == place) ||
         std::ranges::none_of(adapter.failures, is_slow);
}

}  // namespace

void Attribution::add(const HostState& state) {
  if (ledgers_.empty() && std::ranges::none_of(state.adapters, &Adapter::has_users_read)) return;
  const auto step = advance(known_, state, kAttributed);
  if (!step) return;
  ledgers_.resize(known_.adapters.size());
  std::vector<User> credited;
  credited.reserve(ledgers_.size());
  for (size_t place = 0; place < ledgers_.size(); ++place) {
    Ledger& ledger = ledgers_[place];
    const Adapter* adapter = step->present[place];
    Users users = users_of(adapter);
    const User& user = credited.emplace_back(user_between(ledger.users, users));
    for (auto& [one, share] : ledger.shares) {
      if (one == user || (users && std::ranges::count(*users, one) > 0))
        share.seen_at = state.clock;
    }
    // While the counters are late, the step is still open, and all who come meanwhile are in it.
    if (adapter == nullptr || has_counted(*step, place, *adapter) || !users) {
      ledger.users = std::move(users);
    } else if (ledger.users) {
      std::ranges::copy_if(*users, std::back_inserter(*ledger.users), [&](const User& one) {
        return std::ranges::count(*ledger.users, one) == 0;
      });
    }
  }
  for (const Increase& increase : step->increases) {
    if (increase.port) credit(ledgers_[increase.adapter], credited[increase.adapter], increase);
  }
  for (size_t place = ledgers_.size(); place-- > 0;) {
    std::erase_if(ledgers_[place].shares, [&](const auto& entry) {
      return !entry.first.name.empty() && state.clock - entry.second.seen_at > kAfterlife;
    });
    if (!known_.adapters[place].is_gone ||
        state.clock - known_.adapters[place].read_at <= kAfterlife)
      continue;
    known_.adapters.erase(known_.adapters.begin() + static_cast<ptrdiff_t>(place));
    ledgers_.erase(ledgers_.begin() + static_cast<ptrdiff_t>(place));
  }
}

void Attribution::credit(Ledger& ledger, const User& user, const Increase& increase) {
  const std::pair key(increase.port.value_or(0), increase.counter);
  // A series that starts at 0 lets Prometheus see its first increase.
  if (increase.is_first && !increase.counter.is_event()) {
    for (const char* kind : {"none", "shared"}) ledger.shares[{kind}].sums[key];
  }
  if (increase.is_first || (increase.apparent == 0 && increase.counter.is_event())) return;
  Share& share = ledger.shares[user];
  share.sums[key] += increase.apparent;
  share.seen_at = std::max(share.seen_at, increase.before);
}

void Attribution::write(const std::string& device, Batch& batch) const {
  for (size_t place = 0; place < ledgers_.size(); ++place) {
    if (known_.adapters[place].name != device || known_.adapters[place].is_gone) continue;
    for (const auto& [user, share] : ledgers_[place].shares) {
      for (const auto& [key, sum] : share.sums) {
        const auto& [port, counter] = key;
        Labels labels = Labels{{"device", device}}.with("port", port).with("kind", user.kind);
        if (!user.name.empty()) labels = labels.with("workload", user.name);
        if (counter.is_event())
          batch.add(family::kWorkloadEvents, labels.with("event", counter.name()), Value(sum));
        for (const auto& [of_port, of_workload] : kTrafficFamilies) {
          if (counter.family == of_port) batch.add(*of_workload, labels, Value(sum));
        }
      }
    }
  }
}

}  // namespace hca
