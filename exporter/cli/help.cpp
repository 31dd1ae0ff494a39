#include "exporter/cli/help.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/wrap.h"
#include "exporter/cli/flags.h"
#include "exporter/config/daemon_settings.h"

namespace hca {
namespace {

constexpr size_t kWidth = 80;
constexpr size_t kCommandColumn = 16;
constexpr size_t kFlagColumn = 30;

// A term, with its explanation beside it from `column` on, or below if the term is too long.
std::string entry(std::string_view term, std::string_view explanation, size_t column) {
  std::string text = fmt::format("  {}  ", term);
  std::string explained = wrap(explanation, kWidth, column);
  if (text.size() > column) return fmt::format("  {}\n{}", term, explained);
  return explained.replace(0, text.size(), text);
}

std::string entry(const Setting& setting) {
  return entry(usage_of(setting), help_of(setting), kFlagColumn);
}

bool matters_to(const Command& command, const Setting& setting) {
  return std::ranges::any_of(split(command.settings, " "), [&](std::string_view start) {
    return start == "*" || setting.name.starts_with(start);
  });
}

}  // namespace

std::string usage_of(const Command& command) {
  return std::string(
      trim(fmt::format("hca-exporter {} [FLAG]... {}", command.name, command.operands)));
}

std::string usage_of(const Setting& setting) {
  const std::string name = flag_name(setting);
  if (setting.kind != SettingKind::kSwitch)
    return fmt::format("--{}={}", name, value_name(setting));
  const bool can_be_on = setting.fallback == "true" || name.find('.') != std::string::npos;
  return can_be_on ? fmt::format("--{0}, --no-{0}", name) : "--" + name;
}

std::string help_of(const Setting& setting) {
  std::string_view fallback = setting.fallback;
  if (setting.kind == SettingKind::kSwitch) fallback = fallback == "true" ? "on" : "off";
  if (fallback.empty()) return std::string(setting.help);
  return fmt::format("{} (default {})", setting.help, fallback);
}

std::string program_help() {
  std::string text =
      "Usage: hca-exporter [COMMAND] [FLAG]...\n\n"
      "Watches InfiniBand, RoCE, Omni-Path and EFA adapters, for Prometheus and in a\n"
      "terminal.\n\nCommands:\n";
  for (const Command& command : commands()) {
    text += entry(command.name, command.summary, kCommandColumn);
  }
  return text + "\nFlags:\n" + entry(flag::kConfigFile) + entry(setting::kListenAddress) +
         entry("--help", "Show a command's flags and an example", kFlagColumn) +
         entry("--version", "Print the version", kFlagColumn) +
         "\nExample:\n  hca-exporter --collector.workloads --no-collector.counters\n\n"
         "`hca-exporter serve --help` lists every setting.\n";
}

std::string command_help(const Command& command, const Schema& schema) {
  std::string text =
      fmt::format("Usage: {}\n\n{}\nExample:\n  hca-exporter {}\n\nFlags:\n", usage_of(command),
                  wrap(command.details, kWidth, 0), command.example);
  for (const Setting* own : command.flags) text += entry(*own);
  text += entry(flag::kConfigFile);
  for (const Setting* setting : schema.settings()) {
    if (matters_to(command, *setting)) text += entry(*setting);
  }
  if (command.settings == "*") return text;
  return text + "\nEvery setting that `hca-exporter serve --help` lists is accepted too.\n";
}

}  // namespace hca
