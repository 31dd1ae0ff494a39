#include "exporter/health/found.h"

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "exporter/health/words.h"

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

Finding& Found::add(const PortFacts& port, std::string_view what) {
  Finding& finding = add_for_host(fmt::format("{}/{} {}", port.device->name, port.number, what));
  finding.device = port.device->name;
  finding.port = port.number;
  finding.place = known_of({{"switch", switch_port_of(port)},
                            {"cable", cables_of(port)},
                            {"GPU", gpus_of(*port.device)}});
  return finding;
}

Finding& Found::add(const DeviceFacts& device, std::string_view what) {
  Finding& finding = add_for_host(fmt::format("{} {}", device.name, what));
  finding.device = device.name;
  finding.place = known_of({{"card", device.device->pci_address}, {"GPU", gpus_of(device)}});
  return finding;
}

Finding& Found::add_for_host(std::string_view sentence) {
  return findings_.emplace_back(
      Finding{&check_, "", "", printable(sentence), "", std::string(check_.fix)});
}

}  // namespace hca
