#include "exporter/views/status/hardware_tables.h"

#include <fmt/format.h>

#include <array>
#include <map>
#include <utility>

#include "exporter/health/words.h"

namespace hca {
namespace {

using Mood = Overview::Mood;

class Marks {
 public:
  explicit Marks(const Findings& findings) {
    // The worst finding comes first, and so stays.
    for (const Finding& one : findings) moods_.emplace(Place(one.device, one.port), mood_of(one));
  }

  [[nodiscard]] Mood of(std::string_view device, std::string_view port, Mood otherwise) const {
    const auto found = moods_.find({device, port});
    return found == moods_.end() ? otherwise : found->second;
  }

 private:
  using Place = std::pair<std::string_view, std::string_view>;
  std::map<Place, Mood> moods_;
};

constexpr auto kErrors = std::to_array<std::pair<Number PortFacts::*, std::string_view>>({
    {&PortFacts::link_losses, "link downed"},
    {&PortFacts::carrier_losses, "carrier lost"},
    {&PortFacts::recoveries, "recoveries"},
    {&PortFacts::symbol_errors, "symbol"},
    {&PortFacts::fec_failures, "FEC"},
    {&PortFacts::crc_errors, "CRC"},
    {&PortFacts::receive_errors, "receive"},
    {&PortFacts::integrity_errors, "integrity"},
});

std::string errors_text(const PortFacts& port, Number discards) {
  std::vector<std::string> counts;
  bool any_known = false;
  const auto add = [&](Number count, std::string_view name) {
    any_known = any_known || count;
    if (count > 0) counts.push_back(fmt::format("{} {:.0f}", name, *count));
  };
  for (const auto& [count, name] : kErrors) add(port.*count, name);
  add(discards, "discards");
  return counts.empty() && any_known ? "none" : fmt::to_string(fmt::join(counts, ", "));
}

std::string bytes_text(Number bytes) {
  constexpr auto kUnits = std::to_array({"B", "kB", "MB", "GB", "TB", "PB", "EB"});
  if (!bytes) return "";
  size_t unit = 0;
  for (; *bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) *bytes /= 1000;
  return fmt::format("{:.3g} {}", *bytes, kUnits.at(unit));
}

std::vector<std::string> port_cells(const Snapshot& snapshot, const PortFacts& port) {
  const auto value = [&](std::string_view name) {
    return snapshot.value(name, {{"device", port.device->name}, {"port", port.number}});
  };
  std::vector<std::string_view> full;
  for (const Sample* sample : port.full_counters) full.push_back(sample->labels["counter"]);
  const Number lid = value("rdma_port_lid");
  return {port.device->name,
          port.number,
          state_name(port.state),
          physical_state_name(port.physical_state),
          link_text(port.rate, port.lanes),
          bytes_text(port.received_bytes),
          bytes_text(value("rdma_port_transmit_bytes_total")),
          errors_text(port, value("rdma_port_transmit_discards_total")),
          fmt::to_string(fmt::join(full, ", ")),
          switch_port_of(port),
          cables_of(port),
          std::string(port.label("protocol")),
          std::string(port.label("netdev")),
          lid ? fmt::to_string(*lid) : "",
          std::string(port.label("port_guid"))};
}

std::string pcie_text(const DeviceFacts& device) {
  const auto link = [](Number lanes, Number speed) {
    return lanes && speed ? fmt::format("x{} {} GT/s", *lanes, *speed / 1e9) : "";
  };
  const std::string now = link(device.pcie_lanes, device.pcie_speed);
  const std::string best = link(device.pcie_best_lanes, device.pcie_best_speed);
  return now.empty() || best.empty() || now == best ? now : now + ", of " + best;
}

}  // namespace

Overview::Table port_table(const Snapshot& snapshot, const Facts& facts, const Findings& findings) {
  const Marks marks(findings);
  Overview::Table table{
      "Ports",
      {"Device", "Port", "State", "Link", "Rate", "Received", "Sent", "Errors", "Full counters",
       "Switch", "Cable", "Protocol", "Interface", "LID", "GUID"}};
  for (const DeviceFacts& device : facts.devices) {
    for (const PortFacts& port : device.ports) {
      Mood mood = port.is_active() ? Mood::kGood : Mood::kNeutral;
      if (!port.state) mood = marks.of(device.name, "", mood);
      table.rows.push_back({marks.of(device.name, port.number, mood), port_cells(snapshot, port)});
    }
  }
  return table;
}

Overview::Table adapter_table(const Facts& facts, const Findings& findings) {
  const Marks marks(findings);
  Overview::Table table{
      "Adapters",
      {"Device", "Driver", "PCI address", "PCIe link", "GPU", "Firmware", "Board", "Node GUID"}};
  for (const DeviceFacts& device : facts.devices) {
    table.rows.push_back(
        {marks.of(device.name, "", Mood::kGood),
         {device.name, device.device->driver, device.device->pci_address, pcie_text(device),
          gpus_of(device), std::string(device.label("firmware_version")),
          std::string(device.label("board_id")), std::string(device.label("node_guid"))}});
  }
  return table;
}

}  // namespace hca
