#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"

namespace hca {

// The section of the settings file that may be a list of such sections, each of them a group.
inline constexpr std::string_view kGroupedSection = "expect.";
inline constexpr size_t kMaxGroups = 64;

inline bool is_grouped(const Setting& setting) { return setting.name.starts_with(kGroupedSection); }

// The name under which Settings keeps a value of that list's entry number `group`.
std::string name_in_group(size_t group, std::string_view name);

// Each group's values of those `members` that are in the section. Flags add one group to
// those of the file.
std::vector<Settings> groups_in(const Settings& settings, std::span<const Setting* const> members);

}  // namespace hca
