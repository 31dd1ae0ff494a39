#include "exporter/health/facts.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>
#include <unordered_map>
#include <variant>

#include "model/families/host.h"

namespace hca {
namespace {

using Field =
    std::variant<Number PortFacts::*, const Sample * PortFacts::*, Samples PortFacts::*,
                 Number DeviceFacts::*, const Sample * DeviceFacts::*, Samples DeviceFacts::*>;

struct Input {
  std::string_view family;
  Field field;
};

// A name that starts with * stands for any driver's.
// Several samples of one Number add up, as those of a bond's members do.
constexpr auto kInputs = std::to_array<Input>({
    {"rdma_device_info", &DeviceFacts::info},
    {"rdma_device_gpu_info", &DeviceFacts::gpus},
    {"rdma_device_health_up", &DeviceFacts::reporters},
    {"rdma_device_resources", &DeviceFacts::resources},
    {"rdma_device_resource_limit", &DeviceFacts::resource_limits},
    {"rdma_device_temperature_celsius", &DeviceFacts::temperatures},
    {"rdma_device_temperature_critical_celsius", &DeviceFacts::temperature_limits},
    {"*_fault_armed", &DeviceFacts::fault_armed},
    {"rdma_pcie_errors_total", &DeviceFacts::pcie_errors},
    {"rdma_pcie_link_width_lanes", &DeviceFacts::pcie_lanes},
    {"rdma_pcie_link_max_width_lanes", &DeviceFacts::pcie_best_lanes},
    {"rdma_pcie_link_transfers_per_second", &DeviceFacts::pcie_speed},
    {"rdma_pcie_link_max_transfers_per_second", &DeviceFacts::pcie_best_speed},
    {"rdma_pcie_path_bytes_per_second", &DeviceFacts::pcie_path},
    {"rdma_pcie_path_max_bytes_per_second", &DeviceFacts::pcie_best_path},
    {"rdma_pcie_path_bottleneck_info", &DeviceFacts::pcie_bottleneck},
    {"rdma_port_info", &PortFacts::info},
    {"rdma_port_peer_info", &PortFacts::peer},
    {"rdma_port_state", &PortFacts::state},
    {"rdma_port_physical_state", &PortFacts::physical_state},
    {"rdma_port_rate_bytes_per_second", &PortFacts::rate},
    {"rdma_port_width_lanes", &PortFacts::lanes},
    {"rdma_port_representor", &PortFacts::is_representor},
    {"__port_interface_up", &PortFacts::interface_up},
    {"rdma_port_mtu_bytes", &PortFacts::mtu},
    {"rdma_port_roce_gid_index", &PortFacts::gids},
    {"rdma_port_receive_bytes_total", &PortFacts::received_bytes},
    {"rdma_port_link_downed_total", &PortFacts::link_losses},
    {"rdma_port_link_error_recoveries_total", &PortFacts::recoveries},
    {"rdma_port_symbol_errors_total", &PortFacts::symbol_errors},
    {"rdma_port_fec_failures_total", &PortFacts::fec_failures},
    {"rdma_port_receive_errors_total", &PortFacts::receive_errors},
    {"rdma_port_local_link_integrity_errors_total", &PortFacts::integrity_errors},
    {"rdma_port_counters_saturated", &PortFacts::full_counters},
    {"rdma_ethernet_up", &PortFacts::wires},
    {"rdma_ethernet_link_downed_total", &PortFacts::carrier_losses},
    {"rdma_ethernet_crc_errors_total", &PortFacts::crc_errors},
    {"rdma_ethernet_fec_failures_total", &PortFacts::fec_failures},
    {"*_cable_info", &PortFacts::cables},
    {"rdma_transceiver_info", &PortFacts::cables},
    {"rdma_transceiver_temperature_celsius", &PortFacts::optics},
    {"rdma_transceiver_voltage_volts", &PortFacts::optics},
    {"rdma_transceiver_receive_power_watts", &PortFacts::optics},
    {"rdma_transceiver_transmit_power_watts", &PortFacts::optics},
    {"rdma_transceiver_bias_amperes", &PortFacts::optics},
    {"rdma_transceiver_temperature_limit_celsius", &PortFacts::optic_limits},
    {"rdma_transceiver_voltage_limit_volts", &PortFacts::optic_limits},
    {"rdma_transceiver_receive_power_limit_watts", &PortFacts::optic_limits},
    {"rdma_transceiver_transmit_power_limit_watts", &PortFacts::optic_limits},
    {"rdma_transceiver_bias_limit_amperes", &PortFacts::optic_limits},
});

// Null for a family that no check reads.
const Field* field_for(std::string_view family) {
  const auto* input = std::ranges::find_if(kInputs, [&](const Input& row) {
    return row.family[0] == '*' ? family.ends_with(row.family.substr(1)) : family == row.family;
  });
  return input == kInputs.end() ? nullptr : &input->field;
}

// A family's name is looked up once for each snapshot.
class FieldCache {
 public:
  const Field* of(const Family* family) {
    const auto [known, is_new] = by_family_.try_emplace(family);
    if (is_new) known->second = field_for(family->name);
    return known->second;
  }

 private:
  std::unordered_map<const Family*, const Field*> by_family_;
};

void keep(Number& number, const Sample& sample) {
  number = number.value_or(0) + sample.value.real();
}
void keep(const Sample*& only, const Sample& sample) { only = &sample; }
void keep(Samples& samples, const Sample& sample) { samples.push_back(&sample); }

template <class Kept>
void store(DeviceFacts& device, Kept DeviceFacts::*field, const Sample& sample) {
  keep(device.*field, sample);
}

template <class Kept>
void store(DeviceFacts& device, Kept PortFacts::*field, const Sample& sample) {
  const std::string_view text = sample.labels["port"];
  uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  const std::vector<uint32_t>& numbers = device.device->ports;
  const auto found = std::ranges::lower_bound(numbers, number);
  if (found != numbers.end() && *found == number) {
    keep(device.ports[found - numbers.begin()].*field, sample);
  }
}

std::vector<DeviceFacts> included_devices(const Host& host) {
  std::vector<DeviceFacts> devices;
  devices.reserve(host.devices.size());
  for (const auto& device : host.devices) {
    if (!device->included) continue;
    DeviceFacts& facts = devices.emplace_back();
    facts.device = device.get();
    facts.name = Labels::cleaned(device->name);
    if (device->role == Role::kPlanes) continue;
    facts.ports.resize(device->ports.size());
    for (size_t i = 0; i < facts.ports.size(); ++i) {
      facts.ports[i].device = &facts;
      facts.ports[i].number = std::to_string(device->ports[i]);
    }
  }
  return devices;
}

}  // namespace

const Report* DeviceFacts::report_of(std::string_view collector) const {
  const auto found = std::ranges::find_if(
      reports, [&](const Report* report) { return report->collector->name == collector; });
  return found == reports.end() ? nullptr : *found;
}

bool Facts::reads(std::string_view family) {
  return field_for(family) != nullptr || family == family::kHostInfo.name ||
         family == family::kHostUptime.name;
}

Facts::Facts(const Snapshot& snapshot) : host(snapshot.host.get()) {
  if (host == nullptr) return;
  devices = included_devices(*host);
  std::unordered_map<std::string_view, DeviceFacts*> by_name(devices.size());
  for (DeviceFacts& device : devices) {
    if (device.device->role != Role::kPlanes) by_name.emplace(device.name, &device);
  }
  const auto named = [&](std::string_view name) {
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
  };

  FieldCache fields;
  for (const auto& report : snapshot.reports()) {
    DeviceFacts* const owner = named(report->device);
    if (owner != nullptr) owner->reports.push_back(report.get());
    if (report->device.empty()) host_reports.push_back(report.get());
    for (const Sample& sample : report->batch.samples()) {
      if (sample.family == &family::kHostInfo) host_name = sample.labels["name"];
      if (sample.family == &family::kHostUptime) uptime_seconds = sample.value.real();
      const Field* field = fields.of(sample.family);
      if (field == nullptr) continue;
      // A report on the host can have samples of any device.
      if (DeviceFacts* device = owner != nullptr ? owner : named(sample.labels["device"])) {
        std::visit([&](auto member) { store(*device, member, sample); }, *field);
      }
    }
  }
  choose_ports();
}

const Problem* Facts::why_no_devices() const {
  for (const Report* report : host_reports) {
    const auto problems = report->batch.problems();
    if (report->collector->name == "device" && !problems.empty()) return &problems.front();
  }
  return nullptr;
}

void Facts::choose_ports() {
  using Likeness = std::array<std::string_view, 4>;
  std::map<Likeness, std::vector<const PortFacts*>> sets;
  for (DeviceFacts& device : devices) {
    if (device.device->role == Role::kPlanes || device.device->has_local_parent()) continue;
    adapters.push_back(&device);
    for (PortFacts& port : device.ports) {
      // An embedded switch has ports that are never used. They are down and have no interface.
      const bool is_unused = device.ports.size() > 1 && port.state == kPortDown &&
                             port.label("link_layer") == "Ethernet" && port.label("netdev").empty();
      port.has_link = !port.is_representor && !is_unused;
      if (!port.has_link) continue;
      ports.push_back(&port);
      // Without their identity, different models would pass for one.
      if (device.info == nullptr || port.info == nullptr) continue;
      sets[{device.device->driver, device.label("board_id"), port.label("link_layer"), port.number}]
          .push_back(&port);
    }
  }
  for (auto& [likeness, set] : sets) like_ports.push_back(std::move(set));
}

}  // namespace hca
