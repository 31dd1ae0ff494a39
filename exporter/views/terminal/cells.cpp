#include "exporter/views/terminal/cells.h"

#include <fmt/format.h>

#include <utility>

#include "base/numbers.h"

namespace hca {
namespace {

// Three digits, and the prefix of the unit.
std::pair<std::string, std::string_view> scaled(double value) {
  constexpr std::string_view kPrefixes = "kMGTPE";
  size_t steps = 0;
  for (; value >= 999.5 && steps < kPrefixes.size(); ++steps) value /= 1000;
  if (steps == 0) return {fmt::format("{:.0f}", value), ""};
  const int decimals = (value < 9.995 ? 1 : 0) + (value < 99.95 ? 1 : 0);
  return {fmt::format("{:.{}f}", value, decimals), kPrefixes.substr(steps - 1, 1)};
}

}  // namespace

std::string short_count(std::optional<double> count) {
  if (!count) return "-";
  if (*count < 9999.5) return fmt::format("{:.0f}", *count);
  const auto [digits, prefix] = scaled(*count);
  return fmt::format("{}{}", digits, prefix);
}

std::string short_bytes(std::optional<double> bytes) {
  if (!bytes) return "-";
  const auto [digits, prefix] = scaled(*bytes);
  return fmt::format("{} {}B", digits, prefix);
}

std::string gigabits(std::optional<double> bytes_per_second) {
  return bytes_per_second ? fmt::format("{:.2f}", *bytes_per_second / kBytesPerGigabit) : "-";
}

std::string counts_text(const std::map<std::string, Integer>& counts) {
  std::string text;
  for (const auto& [name, count] : counts) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, count);
  }
  return text;
}

}  // namespace hca
