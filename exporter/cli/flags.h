#pragma once

#include "base/settings.h"

// Flags that several commands take, and that the settings file does not have.
namespace hca::flag {

inline constexpr PathSetting kConfigFile{
    "config.file", "",
    "A YAML file of settings, if not /etc/hca-exporter/hca-exporter.yml; empty for none"};
inline constexpr TextSetting kFormat{"format", "text", "The format of the report", "text json"};

inline bool wants_json(const Settings& settings) { return settings.text(kFormat) == "json"; }

inline constexpr PathSetting kReplay{"replay", "", "Read this recording instead of the host"};

inline Result<void> check_interval(std::string_view text) {
  if (parse_duration(text).value_or(Duration(0)) >= Duration(100)) return {};
  return failure("expected at least 100ms");
}

inline constexpr DurationSetting kInterval{
    "interval", "1s", "How often to read the counters, at least 100ms", check_interval};

}  // namespace hca::flag
