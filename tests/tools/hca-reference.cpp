// Prints the reference pages and the default settings file from the code's own tables.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "collectors/counters/port_counter_table.h"
#include "collectors/drivers/table.h"
#include "exporter/config/schema.h"
#include "exporter/views/metrics/metrics_page.h"
#include "model/families/exporter.h"
#include "tests/tools/checks_page.h"
#include "tests/tools/manual_page.h"

namespace hca {
namespace {

constexpr std::string_view kMetricsIntroduction = R"(# Metrics

<!-- Made by scripts/generate from the tables in the code. -->

Values are in base units, and 64-bit counters are printed exactly. What is unknown is absent, never 0.
[Adapters](adapters.md) says which drivers give which series, and how a driver's counter becomes a
`<name>`.
)";

constexpr std::string_view kMatrixIntroduction = R"(# Counters by driver

<!-- Made by scripts/generate from the rows in collectors/drivers/. -->

Each row is `rdma_port_<name>_total`. **S** means that it comes from the standard `counters/`, and
**O** from the driver's own counters, which are listed below. A blank means that this driver cannot
tell. Older kernels and firmware have fewer, and [Adapters](adapters.md) says what depends on a
device's role.
)";

constexpr std::string_view kSettingsIntroduction = R"(# Settings

<!-- Made by scripts/generate from the tables in the code. -->

[Configuration](configuration.md) explains the flags, the file and the kinds of value.

| Flag | Value | Default | |
|---|---|---|---|
)";

constexpr std::string_view kConfigIntroduction =
    R"(# hca-exporter's settings, each at its default. To change one, remove the # in front of it.
# Flags win over this file. Try it with: hca-exporter check-config
)";

// In the order of Type.
constexpr auto kTypeNames =
    std::to_array<std::string_view>({"counter", "gauge", "info", "untyped"});

std::string cell(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '|' ? "\\|" : std::string(1, c);
  return escaped;
}

std::string code(std::string_view text) { return text.empty() ? "" : "`" + cell(text) + "`"; }

void print_families(std::span<const Family* const> families) {
  fmt::print("\n| Metric | Type | Labels | |\n|---|---|---|---|\n");
  for (const Family* family : families) {
    if (is_internal(*family)) continue;
    fmt::print("| `{}` | {} | {} | {} |\n", family->name,
               kTypeNames.at(static_cast<size_t>(family->type)),
               fmt::join(split(family->labels, " "), ", "), cell(family->help));
  }
}

void print_metrics(std::span<const Collector> collectors) {
  fmt::print(kMetricsIntroduction);
  for (const Collector& collector : collectors) {
    if (collector.families.empty() || collector.families[0]->name.starts_with("__")) continue;
    fmt::print("\n## `{}`\n\n{}.{}", collector.name, collector.help,
               collector.enabled_by_default ? "" : " Off by default.");
    if (collector.min_interval > Duration{}) {
      fmt::print(" Read at most every {}.", format_duration(collector.min_interval));
    }
    fmt::print("\n");
    print_families(collector.families);
  }
  fmt::print("\n## Findings\n");
  print_families(family::kOfFindings);
  fmt::print("\n## The exporter\n");
  print_families(MetricsPage::families());
  fmt::print("\n## The admin API\n");
  print_families(family::kOfAdmin);
  fmt::print(
      "\n## The minimal profile\n\nWith `--metric.profile=minimal` the page has only these, and "
      "the few "
      "of the drivers' own counters that the alerts use.\n"
      "A firmware command appears once it has failed. The findings are the same in both "
      "profiles.\n\n");
  std::vector<const Family*> all = MetricsPage::families();
  all.insert(all.end(), family::kOfAdmin.begin(), family::kOfAdmin.end());
  all.insert(all.end(), family::kOfFindings.begin(), family::kOfFindings.end());
  for (const Collector& one : collectors)
    all.insert(all.end(), one.families.begin(), one.families.end());
  std::set<std::string_view> names;
  for (const Family* family : all) {
    if (family->profile == Profile::kMinimal && !is_internal(*family)) names.insert(family->name);
  }
  for (const std::string_view name : names) fmt::print("- `{}`\n", name);
}

std::string_view short_name(const Family& family) {
  return stem(family).substr(std::string_view("rdma_port_").size());
}

std::string matrix_cell(const Driver& driver, const PortCounter& counter) {
  // A file that is neither narrow nor in the extended set is found only on vendor stacks.
  const bool in_standard = counter.bits < 64 || !counter.wide_file.empty();
  const bool standard =
      in_standard && driver.has_standard_counters && !is_listed(driver.false_files, counter.file);
  const bool own = !driver.counters_for(counter.family).empty();
  return fmt::format("{}{}{}", standard ? "S" : "", standard && own ? ", " : "", own ? "O" : "");
}

void print_matrix(std::span<const Collector> /*collectors*/) {
  std::vector<const Driver*> counting(driver_table().rows.begin(), driver_table().rows.end());
  std::erase_if(counting, [](const Driver* driver) {
    return !driver->has_standard_counters && std::empty(driver->common_names);
  });
  fmt::print("{}\n| Name |", kMatrixIntroduction);
  for (const Driver* driver : counting) fmt::print(" `{}` |", driver->name);
  fmt::print("\n|---|{}|\n", fmt::join(std::vector<std::string_view>(counting.size(), "---"), "|"));
  for (const PortCounter& counter : port_counters()) {
    fmt::print("| `{}` |", short_name(counter.family));
    for (const Driver* driver : counting) fmt::print(" {} |", matrix_cell(*driver, counter));
    fmt::print("\n");
  }
  for (const Driver* driver : counting) {
    if (std::empty(driver->common_names)) continue;
    fmt::print("\n## `{}`\n\n| Name | From |\n|---|---|\n", driver->name);
    for (const CommonName& common : driver->common_names) {
      fmt::print("| `{}` | `{}` |\n", short_name(*common.family),
                 fmt::join(split(common.counters, "|"), "`, or else `"));
    }
  }
}

bool is_common_to_collectors(const Setting& setting) {
  return setting.name.starts_with("collector.") &&
         (setting.name.ends_with(".enabled") || setting.name.ends_with(".min-interval"));
}

void print_settings(std::span<const Collector> collectors) {
  const Schema schema(collectors);
  fmt::print(kSettingsIntroduction);
  for (const Setting* setting : schema.settings()) {
    if (is_common_to_collectors(*setting)) continue;
    fmt::print("| `--{}` | {} | {} | {} |\n", flag_name(*setting), cell(value_name(*setting)),
               code(setting->fallback), cell(setting->help));
  }
  fmt::print(
      "\n## Collectors\n\nEach has `--collector.<name>`, `--no-collector.<name>` and "
      "`--collector.<name>.min-interval`.\n\n| Name | Default | `min-interval` | "
      "|\n|---|---|---|---|\n");
  for (const Collector& collector : collectors) {
    fmt::print("| `{}` | {} | {} | {} |\n", collector.name,
               collector.enabled_by_default ? "on" : "off", format_duration(collector.min_interval),
               cell(collector.help));
  }
}

std::string yaml_value(const Setting& setting) {
  if (setting.kind == SettingKind::kList) {
    return setting.fallback.empty() ? "[]" : fmt::format("[\"{}\"]", setting.fallback);
  }
  if (setting.kind == SettingKind::kPairs) return "{}";
  const bool needs_quotes = setting.fallback.empty() || setting.kind == SettingKind::kAddress;
  return fmt::format(fmt::runtime(needs_quotes ? "\"{}\"" : "{}"), setting.fallback);
}

void print_config(std::span<const Collector> collectors) {
  const Schema schema(collectors);
  fmt::print(kConfigIntroduction);
  std::vector<std::string> open_sections;
  for (const Setting* setting : schema.settings()) {
    const std::string key = file_key(*setting);
    const auto parts = split(key, ".");
    const std::vector<std::string> sections(parts.begin(), parts.end() - 1);
    size_t depth = std::ranges::mismatch(sections, open_sections).in1 - sections.begin();
    for (; depth < sections.size(); ++depth) {
      fmt::print("{}{:{}}{}:\n", depth == 0 ? "\n" : "", "", 2 * depth, sections[depth]);
    }
    open_sections = sections;
    const std::string indent(2 * depth, ' ');
    const std::string choices =
        setting->choices.empty()
            ? ""
            : fmt::format(": {}", fmt::join(split(setting->choices, " "), ", "));
    if (!key.ends_with(".min_interval") || !is_common_to_collectors(*setting)) {
      fmt::print("{}## {}{}\n", indent, setting->help, choices);
    }
    fmt::print("{}#{}: {}\n", indent, parts.back(), yaml_value(*setting));
  }
}

}  // namespace
}  // namespace hca

int main(int argc, char** argv) try {
  const std::map<std::string_view, void (*)(std::span<const hca::Collector>)> pages{
      {"metrics", hca::print_metrics}, {"checks", hca::print_checks},
      {"matrix", hca::print_matrix},   {"settings", hca::print_settings},
      {"config", hca::print_config},   {"manual", hca::print_manual_page}};
  pages.at(argc == 2 ? argv[1] : "")(hca::all_collectors());
} catch (const std::exception&) {
  std::fputs("usage: hca-reference metrics|checks|matrix|settings|config|manual\n", stderr);
  return 2;
}
