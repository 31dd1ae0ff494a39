#include "exporter/health/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/text.h"

namespace hca {
namespace {

constexpr auto kStates =
    std::to_array<std::string_view>({"", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"});
constexpr auto kPhysicalStates = std::to_array<std::string_view>(
    {"", "Sleep", "Polling", "Disabled", "Training", "LinkUp", "Recovery", "Test", "", "Offline"});

std::string name_of(Number number, std::span<const std::string_view> names) {
  if (!number) return "unknown";
  const bool listed = *number < static_cast<double>(names.size());
  const std::string_view name = listed ? names[static_cast<size_t>(*number)] : "";
  return name.empty() ? fmt::format("{}", *number) : std::string(name);
}

std::string values_of(const Samples& samples, std::string_view label) {
  std::vector<std::string_view> values;
  for (const Sample* sample : samples) {
    if (!sample->labels[label].empty()) values.push_back(sample->labels[label]);
  }
  return fmt::to_string(fmt::join(values, ", "));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string line = clean_text(text);
  std::ranges::replace(line, '\n', ' ');
  std::ranges::replace(line, '\t', ' ');
  // U+0080 to U+009F are control characters too.
  for (size_t at = 0; (at = line.find('\xc2', at)) != std::string::npos; ++at) {
    if (static_cast<unsigned char>(line[at + 1]) < 0xa0) line.replace(at, 2, " ");
  }
  return line;
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string rate_text(double bytes_per_second) {
  return fmt::format("{} Gb/s", std::round(bytes_per_second / 12.5e6) / 10);
}

std::string link_text(Number rate, Number lanes) {
  return fmt::format("{}{}{}", rate ? rate_text(*rate) : "", rate && lanes ? " " : "",
                     lanes ? fmt::format("{}X", *lanes) : "");
}

std::string time_text(double seconds) {
  const double minutes = std::max(1.0, std::round(seconds / 60));
  if (minutes < 60) return counted(minutes, "minute");
  const double hours = std::round(minutes / 60);
  return hours < 48 ? counted(hours, "hour") : counted(std::round(hours / 24), "day");
}

std::string state_name(Number state) { return name_of(state, kStates); }
std::string physical_state_name(Number state) { return name_of(state, kPhysicalStates); }

std::string switch_port_of(const PortFacts& port) {
  if (port.peer == nullptr) return "";
  const Labels& peer = port.peer->labels;
  const std::string_view name = peer["peer_name"];
  return fmt::format("{} port {}", name.empty() ? peer["peer_guid"] : name, peer["peer_port"]);
}

std::string cables_of(const PortFacts& port) { return values_of(port.cables, "serial_number"); }
std::string gpus_of(const DeviceFacts& device) { return values_of(device.gpus, "gpu_pci_address"); }

}  // namespace hca
