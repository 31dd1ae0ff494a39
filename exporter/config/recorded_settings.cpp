#include "exporter/config/recorded_settings.h"

#include <algorithm>
#include <array>

#include "exporter/config/daemon_settings.h"

namespace hca {
namespace {

constexpr auto kRecordedSections =
    std::to_array<std::string_view>({"device.", "metric.", "expect.", "check."});

bool is_host_path(const Setting& setting) {
  return setting.kind == SettingKind::kPath && setting.name.starts_with("path.") &&
         &setting != &setting::kState;
}

// Every setting that is not the daemon's belongs to a collector.
bool is_recorded(const Setting& setting) {
  const auto holds_it = [&](std::string_view section) { return setting.name.starts_with(section); };
  return is_host_path(setting) || std::ranges::any_of(kRecordedSections, holds_it) ||
         std::ranges::count(setting::kAll, &setting) == 0;
}

}  // namespace

RecordedSettings settings_to_record(const Settings& settings, const Schema& schema) {
  RecordedSettings recorded;
  for (const Setting* setting : schema.settings()) {
    // What was on by default is noted too, since a later release may have other defaults.
    const bool matters = settings.has(*setting) || settings.enabled(*setting);
    if (matters && is_recorded(*setting)) recorded[flag_name(*setting)] = settings.text(*setting);
  }
  return recorded;
}

Result<void> adopt_recorded_settings(const RecordedSettings& recorded, const Schema& schema,
                                     Settings& settings) {
  for (const Setting* setting : schema.settings()) {
    if (is_host_path(*setting)) {
      settings.set(setting->name, std::string(setting->fallback));
    } else if (!is_recorded(*setting) || settings.has(*setting)) {
      continue;
    }
    const auto found = recorded.find(flag_name(*setting));
    if (found == recorded.end()) continue;
    auto value = check_value(*setting, found->second);
    if (!value) return failure_in("its setting " + found->first, value.error());
    settings.set(setting->name, std::move(*value));
  }
  settings.set(setting::kAdminAllow.name, "");
  // No directory can be read or made there.
  settings.set(setting::kState.name, "/dev/null");
  return {};
}

}  // namespace hca
