#include "collectors/drivers/mlx5/targets.h"

namespace hca {
namespace {

// A bond or a multi-port device spans a card's PCI functions but links to only one of them.
bool is_on_excluded_card(const Host& host, std::string_view function) {
  const auto slot = [](std::string_view address) { return address.substr(0, address.rfind('.')); };
  bool excluded = false;
  for (const auto& adapter : host.devices) {
    if (slot(adapter->pci_address) != slot(function)) continue;
    if (adapter->role == Role::kPlanes || adapter->has_local_parent()) continue;
    if (adapter->included) return false;
    excluded = true;
  }
  return excluded;
}

}  // namespace

std::vector<Target> mlx5_targets(const Survey& survey) {
  DebugMatching matching(survey.host, "mlx5", kMlx5Root);
  matching.pair_by(&Device::bus_name);
  std::erase_if(matching.directories(), [&](const auto& directory) {
    return is_on_excluded_card(survey.host, directory.first);
  });
  return matching.finish();
}

}  // namespace hca
