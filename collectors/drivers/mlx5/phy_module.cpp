// The page in which firmware describes the module in a port's cage.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "collectors/cable/module.h"
#include "collectors/drivers/mlx5/phy_pages.h"

namespace hca::mlx5 {
namespace {

using transceiver::Quantity;

struct ModuleMonitor {
  Quantity quantity;
  size_t at, limits_at;
  unsigned bit;                         // in the mask of those that the module has
  uint8_t ModuleLane::*lane = nullptr;  // null if it is of the whole module
};

constexpr std::array<ModuleMonitor, 5> kModuleMonitors{{
    {Quantity::kTemperature, 0x4c, 0x80, 0},
    {Quantity::kVoltage, 0x4e, 0x84, 1},
    {Quantity::kReceivePower, 0x50, 0x88, 3, &ModuleLane::receive},
    {Quantity::kTransmitPower, 0x60, 0x8c, 2, &ModuleLane::transmit},
    {Quantity::kBias, 0x70, 0x90, 4, &ModuleLane::transmit},
}};

// By firmware's number, and named as the `transceivers` collector names them.
constexpr auto kModuleForms =
    std::to_array<std::string_view>({"QSFP28", "QSFP+", "SFP", "SFP", "soldered", "SFP-DD",
                                     "QSFP-DD", "QSFP-CMIS", "OSFP", "", "DSFP"});

constexpr uint64_t kPassiveCopper = 3;
constexpr uint64_t kEmptyCage = 4;

struct ModulePage {
  [[nodiscard]] uint64_t byte(size_t at) const { return number_in(bytes, kPageStart + at, 1); }
  [[nodiscard]] uint64_t word(size_t at) const { return number_in(bytes, kPageStart + at, 2); }

  [[nodiscard]] std::string_view name(size_t at) const {
    const auto field = bytes.substr(std::min(kPageStart + at, bytes.size()), kModuleNameBytes);
    return trim(field.substr(0, field.find('\0')));
  }

  [[nodiscard]] double measure(Quantity quantity, size_t at) const {
    const auto counts = static_cast<double>(word(at));
    const auto with_sign = static_cast<double>(static_cast<int16_t>(word(at)));
    if (quantity == Quantity::kTemperature) return with_sign / 256;
    if (quantity == Quantity::kVoltage) return counts / 1e4;
    if (quantity == Quantity::kBias) return counts * (1U << (byte(0x9a) >> 2U & 3U)) / 5e5;
    return in_microwatts ? counts / 1e6 : std::pow(10, std::min(with_sign, 100.0) / 10) / 1e3;
  }

  // An optic can have fewer lasers than the port has lanes. The first always counts.
  [[nodiscard]] bool has_optics(const ModuleLane& lane) const {
    return lane.transmit == 0 ||
           std::ranges::any_of(kModuleMonitors, [&](const ModuleMonitor& one) {
             return one.lane != nullptr && word(one.at + size_t{2} * (lane.*one.lane)) != 0;
           });
  }

  std::string_view bytes;
  bool in_microwatts;
};

// Returns whether there was any reading.
bool add_readings(const ModulePage& page, const ModuleMonitor& monitor,
                  const std::vector<ModuleLane>& lanes, const Labels& cage, Batch& batch) {
  constexpr uint8_t kModuleLanes = 8;
  const Family& reading = transceiver::kFamilies.at(monitor.quantity).value;
  const size_t before = batch.samples().size();
  if (monitor.lane == nullptr && page.word(monitor.at) != 0) {
    batch.add(reading, cage, page.measure(monitor.quantity, monitor.at));
  }
  for (size_t i = 0; monitor.lane != nullptr && i < lanes.size(); ++i) {
    const size_t place = lanes[i].*monitor.lane;
    if (place >= kModuleLanes || !page.has_optics(lanes[i])) continue;
    batch.add(reading, cage.with("lane", i + 1),
              page.measure(monitor.quantity, monitor.at + 2 * place));
  }
  return batch.samples().size() > before;
}

}  // namespace

void add_module(std::string_view page, bool in_microwatts, const std::vector<ModuleLane>& lanes,
                const Labels& cage, Batch& batch) {
  const ModulePage module{page, in_microwatts};
  const uint64_t kind = module.byte(0x04) >> 4U;
  const uint64_t form = module.byte(0x06);
  if (kind == kEmptyCage || (kind == 0 && module.name(0x14).empty())) return;
  batch.add(family::kTransceiverInfo,
            cage.with("vendor", module.name(0x14))
                .with("part_number", module.name(0x24))
                .with("serial_number", module.name(kModuleSerialAt - kPageStart))
                .with("type", form < kModuleForms.size() ? kModuleForms.at(form) : ""),
            1);
  if (kind == kPassiveCopper) return;
  const uint64_t present = module.byte(0x9e);
  for (const ModuleMonitor& monitor : kModuleMonitors) {
    const double high = module.measure(monitor.quantity, monitor.limits_at);
    const double low = module.measure(monitor.quantity, monitor.limits_at + 2);
    // Old firmware leaves the mask empty, and limits then show that there is a monitor. An active
    // copper cable may claim one, and give zeros for both its reading and its limits.
    const bool is_claimed = (present >> monitor.bit & 1U) != 0;
    const bool has_it =
        low < high ? is_claimed || present == 0 : is_claimed && module.word(monitor.at) != 0;
    if (!has_it || !add_readings(module, monitor, lanes, cage, batch) || low >= high) continue;
    const Family& limit = transceiver::kFamilies.at(monitor.quantity).limit;
    batch.add(limit, cage.with("bound", "high").with("level", "alarm"), high);
    batch.add(limit, cage.with("bound", "low").with("level", "alarm"), low);
  }
}

}  // namespace hca::mlx5
