#include "exporter/history/stays.h"

#include <fmt/format.h>

#include <utility>

#include "base/numbers.h"
#include "base/text.h"

namespace hca {
namespace {

// After this long with no word of an adapter's users, they are taken to have left.
constexpr double kLongestSilence = 600;

std::string line_of(const Stay& stay) {
  return fmt::format("@workload\t{}\t{}\t{}\t{:.3f}\t{:.3f}\n", stay.user.kind, stay.user.name,
                     stay.adapter, stay.from, stay.until);
}

}  // namespace

void Stays::observe(std::map<uint64_t, std::set<User>> users, double began, double now) {
  const double last_look = std::exchange(looked_at_, now);
  for (Stay& stay : std::exchange(lasting, {})) {
    const auto present = users.find(stay.adapter);
    const double read_at = read_at_.try_emplace(stay.adapter, now).first->second;
    const bool lasts = present != users.end() ? present->second.erase(stay.user) > 0
                                              : now - read_at < kLongestSilence;
    lasts ? lasting.push_back(std::move(stay)) : end(std::move(stay), began);
  }
  for (const auto& [adapter, arrivals] : users) {
    read_at_[adapter] = now;
    for (const User& user : arrivals) {
      unsaved += line_of(
          lasting.emplace_back(Stay{user, adapter, stored_time(last_look == 0 ? now : last_look)}));
    }
  }
  if (ended.size() <= 2 * kMostStays) return;
  // Only where nothing is being stored does it come to this.
  thin(0);
  unsaved.clear();
}

void Stays::end(Stay stay, double now) {
  stay.until = stored_time(now);
  unsaved += line_of(ended.emplace_back(std::move(stay)));
}

void Stays::end_all(double now) {
  for (Stay& stay : std::exchange(lasting, {})) end(std::move(stay), now);
}

void Stays::thin(double oldest) {
  std::erase_if(ended, [&](const Stay& stay) { return stay.until < oldest; });
  if (ended.size() > kMostStays) ended.erase(ended.begin(), ended.end() - kMostStays);
}

bool Stays::take_line(std::string_view line) {
  const auto next = [&] { return take_until(line, '\t'); };
  const User user{std::string(next()), std::string(next())};
  const auto adapter = parse_decimal(next());
  const auto from = parse_real(next());
  const auto until = parse_real(line);
  if (!adapter || !from || !until) return false;
  std::erase_if(lasting,
                [&](const Stay& stay) { return stay.adapter == *adapter && stay.user == user; });
  (*until == 0 ? lasting : ended).push_back({user, *adapter, *from, *until});
  return true;
}

std::string Stays::lines() const {
  std::string text;
  for (const auto* stays : {&ended, &lasting}) {
    for (const Stay& stay : *stays) text += line_of(stay);
  }
  return text;
}

}  // namespace hca
