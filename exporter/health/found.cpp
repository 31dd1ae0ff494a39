#include "exporter/health/found.h"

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

}  // namespace

Finding& Found::add(const JudgedPort& port, std::string_view what) {
  Finding& finding = add_for_host(fmt::format("{}/{} {}", port.adapter->name, port->number, what));
  finding.device = port.adapter->name;
  finding.slot = port.adapter->slot();
  finding.port = std::to_string(port->number);
  finding.place = known_of({{"switch", switch_port_of(*port)},
                            {"cable", cables_of(*port)},
                            {"GPU", gpus_of(*port.adapter)}});
  return finding;
}

Finding& Found::add(const JudgedAdapter& adapter, std::string_view what) {
  Finding& finding = add_for_host(fmt::format("{} {}", adapter->name, what));
  finding.device = adapter->name;
  finding.slot = adapter->slot();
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
