#include "exporter/status/overview.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace hca {
namespace {

using Mood = Overview::Mood;
using Names = std::set<std::string>;

constexpr auto kStates =
    std::to_array<std::string_view>({"", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"});
constexpr auto kPhysicalStates = std::to_array<std::string_view>(
    {"", "Sleep", "Polling", "Disabled", "Training", "LinkUp", "Recovery", "Test", "", "Offline"});
// In the order of Outcome.
constexpr auto kOutcomes =
    std::to_array<std::string_view>({"ok", "failed", "unavailable", "absent"});

std::string name_of(std::optional<double> number, std::span<const std::string_view> names) {
  if (!number) return "unknown";
  const bool listed = *number < static_cast<double>(names.size());
  const std::string_view name = listed ? names[static_cast<size_t>(*number)] : "";
  return name.empty() ? fmt::format("{}", *number) : std::string(name);
}

std::string some_of(const Names& names, size_t most) {
  const auto end = std::next(names.begin(), static_cast<ptrdiff_t>(std::min(most, names.size())));
  const std::string more =
      end == names.end() ? "" : fmt::format(" and {} more", names.size() - most);
  return fmt::format("{}{}", fmt::join(names.begin(), end, ", "), more);
}

Overview::Row port_row(const Snapshot& snapshot, const std::string& device,
                       const std::string& port) {
  const auto value = [&](std::string_view name) {
    return snapshot.value(name, {{"device", device}, {"port", port}});
  };
  const Labels info = snapshot.labels("rdma_port_info", {{"device", device}, {"port", port}});

  std::string rate;
  if (const auto bytes = value("rdma_port_rate_bytes_per_second")) {
    rate = fmt::format("{} Gb/s", *bytes / 125e6);
  }
  if (const auto lanes = value("rdma_port_width_lanes")) rate += fmt::format(" {}X", *lanes);
  Names full;
  for (const Sample* sample :
       snapshot.all("rdma_port_counters_saturated", {{"device", device}, {"port", port}})) {
    full.emplace(sample->labels["counter"]);
  }
  // The wait counter fills up on any busy port.
  const bool well = value("rdma_port_up") == 1 && full.size() == full.count("transmit_wait_ticks");
  const auto lid = value("rdma_port_lid");
  return {well ? Mood::kGood : Mood::kBad,
          {device, port, name_of(value("rdma_port_state"), kStates),
           name_of(value("rdma_port_physical_state"), kPhysicalStates), rate,
           std::string(info["protocol"]), std::string(info["netdev"]),
           lid ? fmt::format("{}", *lid) : "", std::string(info["port_guid"]), some_of(full, 3)}};
}

Overview::Row adapter_row(const Snapshot& snapshot, const Device& device) {
  const std::string name = Labels::cleaned(device.name);
  const Labels info = snapshot.labels("rdma_device_info", {{"device", name}});
  const auto pcie = [&](std::string_view lanes_name, std::string_view speed_name) {
    const auto lanes = snapshot.value(lanes_name, {{"device", name}});
    const auto speed = snapshot.value(speed_name, {{"device", name}});
    return lanes && speed ? fmt::format("x{} {} GT/s", *lanes, *speed / 1e9) : "";
  };
  const std::string now = pcie("rdma_pcie_link_width_lanes", "rdma_pcie_link_transfers_per_second");
  const std::string best =
      pcie("rdma_pcie_link_max_width_lanes", "rdma_pcie_link_max_transfers_per_second");
  const bool downgraded = !now.empty() && !best.empty() && now != best;
  return {downgraded ? Mood::kBad : Mood::kGood,
          {device.name, device.driver, device.pci_address, downgraded ? now + ", of " + best : now,
           std::string(info["firmware_version"]), std::string(info["board_id"]),
           std::string(info["node_guid"])}};
}

Overview::Table collector_table(const Snapshot& scrape) {
  std::map<std::string, std::map<Outcome, std::vector<std::string_view>>> by_device;
  for (const auto& report : scrape.reports()) {
    by_device[report->device][report->outcome].push_back(report->collector->name);
  }
  Overview::Table table{"Collectors", {"Device", "State", "Collectors"}};
  for (const auto& [device, by_outcome] : by_device) {
    for (const auto& [outcome, names] : by_outcome) {
      const Mood unless_ok = outcome == Outcome::kFailed ? Mood::kBad : Mood::kNeutral;
      table.rows.push_back({outcome == Outcome::kOk ? Mood::kGood : unless_ok,
                            {device.empty() ? "(host)" : device,
                             std::string(kOutcomes.at(static_cast<size_t>(outcome))),
                             fmt::format("{}", fmt::join(names, ", "))}});
    }
  }
  return table;
}

std::vector<Overview::Obstacle> obstacles_of(const Snapshot& scrape) {
  struct Places {
    Names collectors, devices, subjects;
  };
  std::map<std::tuple<Reason, std::string, std::string>, Places> grouped;
  for (const auto& report : scrape.reports()) {
    for (const Problem& problem : report->batch.problems()) {
      Places& places = grouped[{problem.reason, problem.cause, problem.fix}];
      places.collectors.emplace(report->collector->name);
      places.devices.insert(report->device.empty() ? "the host" : report->device);
      if (!problem.subject.empty()) places.subjects.insert(problem.subject);
    }
  }
  std::vector<Overview::Obstacle> obstacles;
  for (const auto& [key, places] : grouped) {
    const auto& [reason, cause, fix] = key;
    obstacles.push_back({info(reason).outcome == Outcome::kFailed ? Mood::kBad : Mood::kNeutral,
                         some_of(places.collectors, 12) + " on " + some_of(places.devices, 8),
                         some_of(places.subjects, 3), cause, fix});
  }
  return obstacles;
}

// Device text may hold anything, and ends up in a terminal or a browser.
void make_printable(std::string& text) {
  text = clean_text(text);
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\t'; }, ' ');
}

void tidy(Overview& overview) {
  make_printable(overview.summary);
  std::erase_if(overview.tables, [](const auto& table) { return table.rows.empty(); });
  for (Overview::Table& table : overview.tables) {
    std::stable_partition(table.rows.begin(), table.rows.end(),
                          [](const auto& row) { return row.mood == Mood::kBad; });
    for (Overview::Row& row : table.rows) std::ranges::for_each(row.cells, make_printable);
  }
  for (Overview::Obstacle& obstacle : overview.obstacles) {
    for (auto* text : {&obstacle.where, &obstacle.subjects, &obstacle.cause, &obstacle.fix}) {
      make_printable(*text);
    }
  }
}

std::string summary_of(const Host& host, const Overview::Table& adapters,
                       const Overview::Table& ports) {
  if (host.listing_error) return "The adapters could not be listed.";
  if (host.devices.empty()) {
    return fmt::format("No RDMA adapters in {}. If one is fitted, load its RDMA driver.",
                       host.paths.sysfs);
  }
  const size_t excluded = host.devices.size() - adapters.rows.size();
  return fmt::format("Adapters: {}{}. Ports: {}, of which {} to look at.", adapters.rows.size(),
                     excluded > 0 ? fmt::format(", and {} left out by the filter", excluded) : "",
                     ports.rows.size(),
                     std::ranges::count(ports.rows, Mood::kBad, &Overview::Row::mood));
}

}  // namespace

Overview overview_of(const Snapshot& scrape) {
  if (!scrape.host) return {"Listing the devices does not return.", {}, {}};
  Overview::Table ports{"Ports",
                        {"Device", "Port", "State", "Link", "Rate", "Protocol", "Interface", "LID",
                         "GUID", "Full counters"}};
  Overview::Table adapters{
      "Adapters",
      {"Device", "Driver", "PCI address", "PCIe link", "Firmware", "Board", "Node GUID"}};
  for (const auto& device : scrape.host->devices) {
    if (!device->included) continue;
    adapters.rows.push_back(adapter_row(scrape, *device));
    for (const uint32_t port : device->ports) {
      ports.rows.push_back(port_row(scrape, Labels::cleaned(device->name), std::to_string(port)));
    }
  }
  Overview overview{summary_of(*scrape.host, adapters, ports),
                    {ports, adapters, collector_table(scrape)},
                    obstacles_of(scrape)};
  tidy(overview);
  return overview;
}

}  // namespace hca
