#include "exporter/config/settings_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/environment.h"
#include "exporter/config/groups.h"
#include "exporter/config/yaml_file.h"

namespace hca {
namespace {

class Loader {
 public:
  Loader(const YamlFile& file, const Schema& schema, const SettingFilter& wanted, ValueCheck check)
      : file_(file), wanted_(wanted), check_(check) {
    for (const Setting* setting : schema.settings()) by_key_.emplace(file_key(*setting), setting);
  }

  Result<Settings> load() {
    return load_section(file_.root(), "").map([this] { return settings_; });
  }

 private:
  // `prefix` is empty or ends in a dot.
  Result<void> load_section(const YAML::Node& section, const std::string& prefix) {
    if (section.IsNull()) return {};
    if (section.IsSequence() && prefix == kGroupedSection && !group_) return load_groups(section);
    const std::vector<std::string> known = keys_under(prefix);
    const auto choices = [&] { return fmt::format("{}", fmt::join(known, ", ")); };
    if (!section.IsMap()) {
      return file_.mistake(
          section, prefix.substr(0, prefix.size() - 1),
          "expected a section of `key: value` lines, with keys from: " + choices());
    }
    for (const auto& entry : section) {
      const std::string key = prefix + entry.first.Scalar();
      if (std::ranges::count(known, entry.first.Scalar()) == 0) {
        return file_.mistake(entry.first, key, "unknown key; expected one of: " + choices());
      }
      const auto leaf = by_key_.find(key);
      auto loaded = leaf == by_key_.end() ? load_section(entry.second, key + ".")
                                          : load_value(*leaf->second, entry.second, key);
      if (!loaded) return loaded;
    }
    return {};
  }

  Result<void> load_groups(const YAML::Node& list) {
    const std::string prefix(kGroupedSection);
    if (list.size() > kMaxGroups) {
      return file_.mistake(list, prefix.substr(0, prefix.size() - 1),
                           fmt::format("expected at most {} groups", kMaxGroups));
    }
    for (size_t number = 0; number < list.size(); ++number) {
      group_ = number;
      if (auto loaded = load_section(list[number], prefix); !loaded) return loaded;
    }
    group_.reset();
    return {};
  }

  Result<void> load_value(const Setting& setting, const YAML::Node& node, const std::string& key) {
    if (node.IsNull()) return {};
    const auto text = as_flag_text(setting, node, key);
    if (!text) return failure(text.error());
    auto value = check_(setting, *text);
    if (!value) return file_.mistake(node, key, value.error().message);
    if (wanted_ && !wanted_(setting)) return {};
    settings_.set(is_grouped(setting) ? name_in_group(group_.value_or(0), setting.name)
                                      : std::string(setting.name),
                  std::move(*value));
    return {};
  }

  [[nodiscard]] Result<std::string> as_flag_text(const Setting& setting, const YAML::Node& node,
                                                 const std::string& key) const {
    const bool takes_pairs = setting.kind == SettingKind::kPairs;
    const bool takes_list = takes_pairs || setting.kind == SettingKind::kList;
    if (!(node.IsSequence() && takes_list) && !(node.IsMap() && takes_pairs)) {
      return file_.line_of(node, key);
    }
    std::vector<std::string> items;
    for (const auto& entry : node) {
      auto item = file_.line_of(node.IsMap() ? entry.second : YAML::Node(entry), key);
      if (!item) return item;
      items.push_back(node.IsMap() ? entry.first.Scalar() + "=" + *item : *item);
    }
    return fmt::format("{}", fmt::join(items, ","));
  }

  [[nodiscard]] std::vector<std::string> keys_under(const std::string& prefix) const {
    std::vector<std::string> keys;
    for (const auto& [key, setting] : by_key_) {
      if (!key.starts_with(prefix)) continue;
      std::string next = key.substr(prefix.size(), key.find('.', prefix.size()) - prefix.size());
      if (std::ranges::count(keys, next) == 0) keys.push_back(std::move(next));
    }
    return keys;
  }

  const YamlFile& file_;
  const SettingFilter& wanted_;
  ValueCheck check_;
  std::map<std::string, const Setting*> by_key_;
  Settings settings_;
  std::optional<size_t> group_;  // the entry of a list of sections that is being loaded
};

}  // namespace

std::string default_settings_file() {
  const std::string_view named = environment("HCA_SETTINGS");
  return std::string(named.empty() ? "/etc/hca-exporter/hca-exporter.yml" : named);
}

Result<Settings> load_settings_file(const std::string& path, const Schema& schema,
                                    const SettingFilter& wanted, ValueCheck check) {
  return YamlFile::load(path).and_then(
      [&](const YamlFile& file) { return Loader(file, schema, wanted, check).load(); });
}

}  // namespace hca
