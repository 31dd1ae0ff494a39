// Checks of each card's way to the CPU.

#include <map>

#include "base/numbers.h"
#include "exporter/health/finders.h"
#include "model/words.h"

namespace hca::find {
namespace {

double port_rates(const Adapter& adapter) {
  double sum = 0;
  for (const Port& port : adapter.ports) {
    if (port.is_active() && !port.is_representor) sum += port.rate.value_or(0);
  }
  return sum;
}

double link_bandwidth(const Pcie& pcie) {
  return pcie.speed.value_or(0) * pcie.lanes.value_or(0) / 8;
}

// In bytes a second.
struct Load {
  double of_function = 0, of_card = 0;  // the ports' rates
  double other_halves = 0;              // what they carry of that, on a Socket Direct card
};

// The functions of a card share its link. A Socket Direct card has several links, and shows its
// ports once behind each.
class Loads {
 public:
  explicit Loads(const Evidence& evidence) : evidence_(evidence) {}

  Load of(const Adapter& adapter) {
    // Most hosts never ask.
    if (rates_.empty()) add_up();
    Load load{port_rates(adapter), rates_[adapter.pci_device()]};
    for (const auto& [half, bandwidth] : halves_[adapter.system_guid])
      load.other_halves += half == adapter.pci_device() ? 0 : bandwidth;
    return load;
  }

 private:
  void add_up() {
    for (const JudgedAdapter& one : evidence_.adapters) {
      rates_[one->pci_device()] += port_rates(*one);
      if (one->system_guid.empty()) continue;
      halves_[one->system_guid][one->pci_device()] =
          one->pcie.path.value_or(link_bandwidth(one->pcie));
    }
  }

  using ByPciDevice = std::map<std::string_view, double>;
  const Evidence& evidence_;
  ByPciDevice rates_;
  std::map<std::string_view, ByPciDevice> halves_;  // by system image GUID
};

bool is_below_its_ends(const Pcie& pcie) { return pcie.path && pcie.path < pcie.best_path; }

bool was_better(const JudgedAdapter& adapter) {
  return adapter.past != nullptr && adapter->pcie.path &&
         adapter->pcie.path < adapter.past->best_pcie;
}

bool is_proven_bad(const JudgedAdapter& adapter, const Load& load) {
  const double carried = adapter->pcie.path.value_or(0) + load.other_halves;
  return (is_below_its_ends(adapter->pcie) && carried < load.of_card / 2) ||
         (was_better(adapter) && carried < load.of_card);
}

std::string former(const JudgedAdapter& adapter) {
  return was_better(adapter) ? fmt::format(", and once carried {:.0f} Gb/s",
                                           *adapter.past->best_pcie / kBytesPerGigabit)
                             : "";
}

}  // namespace

// A good card in a lesser slot is fine for as long as the slot can carry its ports. What a guest
// sees of PCIe is made up by its hypervisor.
void pcie_downgraded(const Evidence& evidence, Found& found) {
  Loads loads(evidence);
  for (const JudgedAdapter& adapter : evidence.adapters) {
    const Pcie& pcie = adapter->pcie;
    const bool is_narrow = pcie.lanes < pcie.best_lanes;
    const bool is_slow = pcie.speed && pcie.speed < pcie.best_speed;
    if (adapter->role != Role::kPhysical || !pcie.lanes || (!is_narrow && !is_slow)) continue;
    const Load load = loads.of(*adapter);
    const bool is_enough =
        !pcie.speed || link_bandwidth(pcie) + load.other_halves >= load.of_function;
    const bool is_by_design = is_narrow ? pcie.path && pcie.path == pcie.best_path : true;
    if (is_enough && is_by_design && !was_better(adapter)) continue;
    const std::string what =
        is_narrow
            ? fmt::format("has {} of {}", counted(*pcie.lanes, "PCIe lane"), *pcie.best_lanes)
            : fmt::format("has PCIe at {} GT/s of {}{}", *pcie.speed / 1e9, *pcie.best_speed / 1e9,
                          is_enough ? "" : ", too slow for its ports");
    found.add(adapter, what + former(adapter)).critical_if(is_proven_bad(adapter, load));
  }
}

void pcie_path_degraded(const Evidence& evidence, Found& found) {
  Loads loads(evidence);
  for (const JudgedAdapter& adapter : evidence.adapters) {
    const Pcie& pcie = adapter->pcie;
    if (adapter->role != Role::kPhysical || (!is_below_its_ends(pcie) && !was_better(adapter)))
      continue;
    const Number best =
        std::max(pcie.best_path, adapter.past != nullptr ? adapter.past->best_pcie : Number());
    std::string what = fmt::format("has a degraded PCIe path: {:.0f} Gb/s of {:.0f}",
                                   *pcie.path / kBytesPerGigabit, *best / kBytesPerGigabit);
    if (!pcie.downstream.empty())
      what += fmt::format(", between {} and {}", pcie.upstream, pcie.downstream);
    found.add(adapter, what).critical_if(is_proven_bad(adapter, loads.of(*adapter)));
  }
}

}  // namespace hca::find
