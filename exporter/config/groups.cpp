#include "exporter/config/groups.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

namespace hca {
namespace {

// Nothing if the group has only defaults.
std::optional<Settings> group_in(const Settings& settings, std::span<const Setting* const> members,
                                 std::optional<size_t> number) {
  std::optional<Settings> group;
  for (const Setting* member : members) {
    if (!is_grouped(*member)) continue;
    const std::string name =
        number ? name_in_group(*number, member->name) : std::string(member->name);
    std::string value = settings.text({name, member->kind, member->fallback, member->help});
    if (value == member->fallback) continue;
    if (!group) group.emplace();
    group->set(member->name, std::move(value));
  }
  return group;
}

}  // namespace

std::string name_in_group(size_t group, std::string_view name) {
  return fmt::format("{}[{}]", name, group);
}

std::vector<Settings> groups_in(const Settings& settings, std::span<const Setting* const> members) {
  std::vector<Settings> groups;
  // A recording numbers the group of the flags too, and so may hold one more than a file.
  for (size_t number = 0; number <= kMaxGroups; ++number) {
    if (auto group = group_in(settings, members, number)) groups.push_back(std::move(*group));
  }
  if (auto group = group_in(settings, members, std::nullopt)) groups.push_back(std::move(*group));
  return groups;
}

}  // namespace hca
