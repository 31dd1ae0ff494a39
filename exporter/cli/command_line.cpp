#include "exporter/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.h"
#include "exporter/cli/version.h"
#include "exporter/config/settings_file.h"

namespace hca {
namespace {

CLI::Option* declare_flag(CLI::App& app, const Setting& setting) {
  const std::string name = flag_name(setting);
  std::string help(setting.help);
  if (!setting.fallback.empty()) help += fmt::format(" (default {})", setting.fallback);
  CLI::Option* option = nullptr;
  if (setting.kind == SettingKind::kSwitch) {
    option = app.add_flag(fmt::format("--{0},!--no-{0}", name))->description(help)->take_last();
  } else {
    option = app.add_option("--" + name)->description(help)->type_name(value_name(setting));
    const bool is_list = setting.kind == SettingKind::kList || setting.kind == SettingKind::kPairs;
    if (is_list) option->join(',');
  }
  return option->group(name.starts_with("collector.") ? "Collectors" : "Settings");
}

std::string describe_commands() {
  std::string text = "A Prometheus exporter for RDMA adapters.\n\nCommands:\n";
  for (const Command& command : commands()) {
    text += fmt::format("  {:14}{}\n", command.name, command.help);
  }
  return text;
}

// CLI11 takes its arguments last first, and would give `--flag=` the next argument as its value.
std::vector<std::string> for_cli11(const std::vector<std::string>& arguments) {
  std::vector<std::string> result;
  for (const std::string& argument : arguments) {
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1) {
      result.insert(result.end(), {argument.substr(0, argument.size() - 1), ""});
    } else {
      result.push_back(argument);
    }
  }
  std::ranges::reverse(result);
  return result;
}

Result<Invocation> parse(const std::vector<std::string>& arguments, const Schema& schema) {
  CLI::App app(describe_commands(), "hca-exporter");
  app.get_formatter()->column_width(48);
  std::string command_name(commands().front().name);
  std::string settings_file;
  app.add_option("COMMAND", command_name, "One of the commands above")->type_name("");
  app.set_version_flag("--version",
                       fmt::format("hca-exporter {} (commit {})\n", version(), commit()));
  app.add_option("--config.file", settings_file, "A YAML file of settings; flags win over it")
      ->type_name("PATH");
  std::vector<std::pair<const Setting*, const CLI::Option*>> flags;
  for (const Setting* setting : schema.settings()) {
    flags.emplace_back(setting, declare_flag(app, *setting));
  }
  try {
    app.parse(for_cli11(arguments));
  } catch (const CLI::CallForHelp&) {
    return Invocation{.text = CLI::detail::find_and_replace(app.help(), "{false}", "")};
  } catch (const CLI::CallForVersion& request) {
    return Invocation{.text = request.what()};
  }

  const auto command = std::ranges::find(commands(), command_name, &Command::name);
  if (command == commands().end()) {
    return failure("there is no command '" + clean_text(command_name) + "'; see --help");
  }
  auto settings = settings_file.empty() ? Settings() : load_settings_file(settings_file, schema);
  if (!settings) return failure(settings.error());
  for (const auto& [setting, option] : flags) {
    if (option->count() == 0) continue;
    auto value = check_value(*setting, option->as<std::string>());
    if (!value) return failure_in("--" + flag_name(*setting), value.error());
    settings->set(setting->name, std::move(*value));
  }
  return Invocation{&*command, std::move(*settings)};
}

}  // namespace

Result<Invocation> parse_command_line(const std::vector<std::string>& arguments,
                                      const Schema& schema) {
  try {
    return parse(arguments, schema);
  } catch (const CLI::Error& error) {
    return failure(clean_text(error.what()) + "; see --help");
  }
}

}  // namespace hca
