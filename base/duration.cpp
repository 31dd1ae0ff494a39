#include "base/duration.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace hca {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view suffix;
  Duration length;
};

constexpr std::array<Unit, 7> kUnits{
    {{"y", 365 * 24h}, {"w", 7 * 24h}, {"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr Duration kLongest = 10 * kUnits.front().length;

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
  if (text == "0") return Duration{};
  Duration total{};
  const auto* allowed = kUnits.begin();
  do {
    uint64_t count = 0;
    const auto [end, status] = std::from_chars(text.begin(), text.end(), count);
    text.remove_prefix(end - text.begin());
    const auto suffix = text.substr(0, text.find_first_of("0123456789"));
    const auto* unit = std::ranges::find(allowed, kUnits.end(), suffix, &Unit::suffix);
    if (status != std::errc{} || unit == kUnits.end()) {
      return failure("expected a duration in whole units, such as 500ms, 5s or 1m30s");
    }
    if (count > static_cast<uint64_t>((kLongest - total) / unit->length)) {
      return failure("expected a duration of at most 10y");
    }
    total += static_cast<Duration::rep>(count) * unit->length;
    text.remove_prefix(suffix.size());
    allowed = unit + 1;
  } while (!text.empty());
  return total;
}

std::string format_duration(Duration duration) {
  std::string text;
  for (const Unit& unit : kUnits) {
    if (duration < unit.length) continue;
    text.append(std::to_string(duration / unit.length)).append(unit.suffix);
    duration %= unit.length;
  }
  return text.empty() ? "0s" : text;
}

}  // namespace hca
