#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/port/port_text.h"
#include "exporter/sampling/snapshot.h"

namespace hca {

using Number = std::optional<double>;
using Samples = std::vector<const Sample*>;

struct DeviceFacts;

struct PortFacts {
  const DeviceFacts* device = nullptr;
  std::string number;
  bool has_link = true;  // false for the ports that only stand for something in an embedded switch
  const Sample* info = nullptr;
  const Sample* peer = nullptr;
  Number state, physical_state, rate, lanes, is_representor, interface_up, mtu;
  Number received_bytes, link_losses, carrier_losses, recoveries;
  Number symbol_errors, fec_failures, receive_errors, crc_errors, integrity_errors;
  Samples full_counters, wires, cables, gids, optics, optic_limits;

  [[nodiscard]] bool is_active() const { return state == kPortActive; }
  [[nodiscard]] bool is_inactive() const { return state && *state < kPortActive; }
  [[nodiscard]] std::string_view label(std::string_view name) const {
    return info == nullptr ? "" : info->labels[name];
  }
};

struct DeviceFacts {
  const Device* device = nullptr;
  std::string name;  // as in the `device` label
  const Sample* info = nullptr;
  const Sample* pcie_bottleneck = nullptr;
  std::vector<PortFacts> ports;
  std::vector<const Report*> reports;
  Number pcie_lanes, pcie_best_lanes, pcie_speed, pcie_best_speed, pcie_path, pcie_best_path;
  Number fault_armed;
  Samples pcie_errors, temperatures, temperature_limits, resources, resource_limits, reporters,
      gpus;

  [[nodiscard]] const Report* report_of(std::string_view collector) const;
  [[nodiscard]] std::string_view label(std::string_view label_name) const {
    return info == nullptr ? "" : info->labels[label_name];
  }
};

// What the checks need of a snapshot, arranged by device and port in one pass over it. It points
// into the snapshot.
struct Facts {
  explicit Facts(const Snapshot& snapshot);
  Facts(const Facts&) = delete;
  Facts& operator=(const Facts&) = delete;

  // Whether the checks need this family.
  static bool reads(std::string_view family);

  // What the `device` collector says of cards or paths that give no device. It may be null.
  [[nodiscard]] const Problem* why_no_devices() const;

  const Host* host = nullptr;
  std::string_view host_name;
  Number uptime_seconds;
  std::vector<const Report*> host_reports;
  std::vector<DeviceFacts> devices;  // every one that passes the filter

  // Those that answer for a link of their own. That leaves out the functions and representors
  // that the host has carved from its cards.
  std::vector<const DeviceFacts*> adapters;
  std::vector<const PortFacts*> ports;

  // The same ports, in sets that agree in driver, board, link layer and port number.
  std::vector<std::vector<const PortFacts*>> like_ports;

 private:
  void choose_ports();
};

}  // namespace hca
