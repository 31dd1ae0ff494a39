#include "base/moment.h"

#include <ctime>
#include <optional>
#include <string>

#include "base/duration.h"
#include "base/numbers.h"
#include "base/text.h"

namespace hca {
namespace {

constexpr double kSecondsInDay = 86400;

// The rest of the text, or null if it does not begin in that format.
const char* read_as(const std::string& text, const char* format, std::tm& time) {
  std::tm tried = time;
  const char* rest = strptime(text.c_str(), format, &tried);
  if (rest != nullptr) time = tried;
  return rest;
}

double local_seconds(std::tm time) {
  time.tm_isdst = -1;
  return static_cast<double>(mktime(&time));
}

std::optional<double> parse_date(const std::string& text) {
  std::tm time{};
  for (const char* format : {"%FT%T", "%F %T", "%FT%R", "%F %R", "%F"}) {
    const char* after = read_as(text, format, time);
    if (after == nullptr) continue;
    std::string zone = after;
    const size_t digits = zone.starts_with('.') ? zone.find_first_not_of(".0123456789") : 0;
    const double fraction = parse_real("0" + zone.substr(0, digits)).value_or(0);
    zone.erase(0, digits);
    if (zone.empty()) return local_seconds(time) + fraction;
    if (zone.starts_with(' ') && zone.find_first_of("+-Z") == std::string::npos)
      zone[0] = '+';  // as a URL delivers it
    const char* end = read_as(zone, "%z", time);
    if (end == nullptr || *end != '\0') return std::nullopt;
    const auto offset = time.tm_gmtoff;
    return static_cast<double>(timegm(&time) - offset) + fraction;
  }
  return std::nullopt;
}

// The last time that the clock showed this, up to `latest`.
std::optional<double> parse_time_of_day(const std::string& text, double latest) {
  const auto seconds = static_cast<time_t>(latest);
  for (const char* format : {"%T", "%R"}) {
    std::tm time{};
    localtime_r(&seconds, &time);
    time.tm_sec = 0;
    const char* rest = read_as(text, format, time);
    if (rest == nullptr || *rest != '\0') continue;
    if (local_seconds(time) > latest) --time.tm_mday;
    return local_seconds(time);
  }
  return std::nullopt;
}

Result<double> parse_moment(const std::string& text, double now, double latest_of_day) {
  constexpr double kEarliestUnixTime = 1e8;  // a smaller number lacks its unit
  if (const auto seconds = parse_real(text);
      seconds && (*seconds >= kEarliestUnixTime || *seconds == 0))
    return *seconds;
  if (const auto ago = parse_duration(text)) return now - to_seconds(*ago);
  if (const auto time = parse_time_of_day(text, latest_of_day)) return *time;
  if (const auto time = parse_date(text)) return *time;
  return not_a("a time such as 2h, 03:00 or 2026-01-31T03:00:00Z", text);
}

}  // namespace

Result<Period> parse_period(std::string_view since, std::string_view until, double now) {
  const auto moment = [&](std::string_view text, double fallback, double latest_of_day) {
    return trim(text).empty() ? fallback
                              : parse_moment(std::string(trim(text)), now, latest_of_day);
  };
  auto end = moment(until, now, now);
  if (!end) return failure_in("until", end.error());
  const auto start = moment(since, *end - kSecondsInDay, now);
  if (!start) return failure_in("since", start.error());
  // From 02:00 until 04:00 may be asked for at 03:00.
  if (*end < *start) end = moment(until, *start, *start + kSecondsInDay);
  if (!end || *end < *start) return failure("since: it is later than until");
  return Period{*start, *end};
}

}  // namespace hca
