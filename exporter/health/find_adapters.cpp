// Checks of each adapter as a whole.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/numbers.h"
#include "exporter/health/finders.h"
#include "exporter/health/majority.h"
#include "exporter/health/words.h"

namespace hca::find {
namespace {

Number limit_of(const Sample& sample, const Samples& limits) {
  const auto limit = std::ranges::find(limits, sample.labels, &Sample::labels);
  if (limit == limits.end() || (*limit)->value.real() <= 0) return std::nullopt;
  return (*limit)->value.real();
}

// What a guest sees of PCIe is made up by its hypervisor.
bool has_own_pcie_link(const DeviceFacts& device) { return device.device->role == Role::kPhysical; }

bool carries_its_ports(const DeviceFacts& device) {
  double needed = 0;
  for (const PortFacts& port : device.ports) {
    if (port.is_active() && !port.is_representor) needed += port.rate.value_or(0);
  }
  return !device.pcie_speed || *device.pcie_speed * *device.pcie_lanes / 8 >= needed;
}

}  // namespace

void overheated(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const DeviceFacts* device : facts.adapters) {
    for (const Sample* sensor : device->temperatures) {
      const Number limit = limit_of(*sensor, device->temperature_limits);
      if (!limit || sensor->value.real() < *limit) continue;
      found.add(*device, fmt::format("is at {:g} C on sensor {}, whose limit is {:g} C",
                                     sensor->value.real(), sensor->labels["sensor"], *limit));
    }
  }
}

void fault_without_lease(const Facts& facts, const Policy& policy, Found& found) {
  for (const DeviceFacts* device : facts.adapters) {
    if (device->fault_armed != 1) continue;
    // It drops packets either way, so a journal that cannot be read does not excuse it.
    const auto leases = policy.leases();
    if (leases && leases->contains(device->device->name)) continue;
    found.add(*device, leases ? "has a fault armed without a lease"
                              : "has a fault armed, and the fault journal cannot be read");
  }
}

void health_reporter(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const DeviceFacts* device : facts.adapters) {
    for (const Sample* reporter : device->reporters) {
      if (reporter->value.real() > 0) continue;
      found.add(*device, fmt::format("has its devlink health reporter {} in error",
                                     reporter->labels["reporter"]));
    }
  }
}

// A good card in a lesser slot is fine for as long as the slot can carry its ports.
void pcie_downgraded(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const DeviceFacts* device : facts.adapters) {
    if (!has_own_pcie_link(*device) || !device->pcie_lanes) continue;
    const bool is_enough = carries_its_ports(*device);
    if (is_enough && device->pcie_path && device->pcie_path == device->pcie_best_path) continue;
    if (device->pcie_lanes < device->pcie_best_lanes) {
      found.add(*device, fmt::format("has {} of {}", counted(*device->pcie_lanes, "PCIe lane"),
                                     *device->pcie_best_lanes));
    } else if (!is_enough && device->pcie_speed < device->pcie_best_speed) {
      found.add(*device, fmt::format("has PCIe at {} GT/s of {}, too slow for its ports",
                                     *device->pcie_speed / 1e9, *device->pcie_best_speed / 1e9));
    }
  }
}

void pcie_path_degraded(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const DeviceFacts* device : facts.adapters) {
    if (!has_own_pcie_link(*device) || !device->pcie_path) continue;
    if (device->pcie_path >= device->pcie_best_path) continue;
    std::string what = fmt::format("has a degraded PCIe path: {:.0f} Gb/s of {:.0f}",
                                   *device->pcie_path / kBytesPerGigabit,
                                   *device->pcie_best_path / kBytesPerGigabit);
    if (const Sample* link = device->pcie_bottleneck) {
      what +=
          fmt::format(", between {} and {}", link->labels["upstream"], link->labels["downstream"]);
    }
    found.add(*device, what);
  }
}

void pcie_fatal_error(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const DeviceFacts* device : facts.adapters) {
    for (const Sample* errors : device->pcie_errors) {
      const double count = errors->value.real();
      if (count == 0 || errors->labels["class"] != "fatal" || !has_own_pcie_link(*device)) continue;
      found.add(*device, fmt::format("had {} since boot", counted(count, "fatal PCIe error")));
    }
  }
}

void firmware_differs(const Facts& facts, const Policy& policy, Found& found) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const DeviceFacts*>> models;
  for (const DeviceFacts* device : facts.adapters) {
    // Without a board_id, different models would pass for one.
    const std::string_view board = device->label("board_id");
    if (!board.empty()) models[{device->device->driver, board}].push_back(device);
  }
  const auto version_of = [](const DeviceFacts* device) {
    const std::string_view version = device->label("firmware_version");
    return version.empty() ? std::nullopt : std::optional(version);
  };
  for (const auto& [model, siblings] : models) {
    const auto usual = shared_by_most(siblings, version_of);
    for (const DeviceFacts* device : siblings) {
      const auto version = version_of(device);
      const auto names_versions = [&](const Expectation& expected) {
        return !expected.firmware.empty() && expected.covers(*device);
      };
      if (!usual || !version || version == usual) continue;
      if (std::ranges::any_of(policy.expectations, names_versions)) continue;
      found.add(*device,
                fmt::format("runs firmware {}, and most of its model {}", *version, *usual));
    }
  }
}

void resources_near_limit(const Facts& facts, const Policy& policy, Found& found) {
  for (const DeviceFacts* device : facts.adapters) {
    for (const Sample* used : device->resources) {
      const Number limit = limit_of(*used, device->resource_limits);
      if (!limit || 100 * used->value.real() < policy.resources_percent * *limit) continue;
      found.add(*device, fmt::format("uses {:.0f} of its {:.0f} {} objects", used->value.real(),
                                     *limit, used->labels["type"]));
    }
  }
}

}  // namespace hca::find
