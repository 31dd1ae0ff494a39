#include "exporter/health/found.h"

#include <cctype>

#include "base/text.h"
#include "model/words.h"

namespace hca {
namespace {

std::string known_of(std::initializer_list<std::pair<std::string_view, std::string>> parts) {
  std::string text;
  for (const auto& [what, value] : parts) {
    if (!value.empty()) text += fmt::format("{}{} {}", text.empty() ? "" : "; ", what, value);
  }
  return printable(text);
}

// A name that starts with a dash would pass for a flag.
void name_in_fix(Finding& finding, std::string_view target) {
  constexpr std::string_view kMark = "TARGET";
  if (const size_t at = finding.fix.find(kMark); at != std::string::npos)
    finding.fix.replace(at, kMark.size(),
                        (target.starts_with('-') ? "-- " : "") + shell_word(target));
}

}  // namespace

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-.:/").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return printable(word + "'");
}

Finding& Found::add(const JudgedPort& port, std::string_view what) {
  Finding& finding = add_for_host(fmt::format("{}/{} {}", port.adapter->name, port->number, what));
  finding.device = port.adapter->name;
  finding.slot = port.adapter->slot();
  finding.port = std::to_string(port->number);
  name_in_fix(finding, finding.device + "/" + finding.port);
  finding.place = known_of({{"switch", switch_port_of(*port)},
                            {"cable", cables_of(*port)},
                            {"GPU", gpus_of(*port.adapter)}});
  return finding;
}

Finding& Found::add(const JudgedAdapter& adapter, std::string_view what) {
  Finding& finding = add_for_host(fmt::format("{} {}", adapter->name, what));
  finding.device = adapter->name;
  finding.slot = adapter->slot();
  name_in_fix(finding, finding.device);
  finding.place = known_of({{"card", adapter->pci_address}, {"GPU", gpus_of(*adapter)}});
  return finding;
}

Finding& Found::add_for_host(std::string_view sentence) {
  return findings_.emplace_back(Finding{.check = &check_,
                                        .severity = check_.severity,
                                        .summary = printable(sentence),
                                        .fix = std::string(check_.fix)});
}

}  // namespace hca
