#include "exporter/config/groups.h"

#include <fmt/format.h>

#include <functional>
#include <utility>

namespace hca {

std::string name_in_group(size_t group, std::string_view name) {
  return fmt::format("{}[{}]", name, group);
}

std::vector<Settings> groups_in(const Settings& settings, std::span<const Setting* const> members) {
  std::vector<Settings> groups;
  const auto add_group = [&](const auto& stored_name) {
    Settings group;
    bool has_only_defaults = true;
    for (const Setting* member : members) {
      if (!is_grouped(*member)) continue;
      std::string value =
          settings.text({stored_name(member->name), member->kind, member->fallback, ""});
      if (value == member->fallback) continue;
      group.set(member->name, std::move(value));
      has_only_defaults = false;
    }
    if (!has_only_defaults) groups.push_back(std::move(group));
  };
  // A recording numbers the group of the flags too, and so may hold one more than a file.
  for (size_t number = 0; number <= kMaxGroups; ++number) {
    add_group(std::bind_front(name_in_group, number));
  }
  add_group(std::identity());
  return groups;
}

}  // namespace hca
