#pragma once

#include <functional>
#include <string>

#include "collectors/core/collector.h"

namespace hca {

// The collectors that say where a fault is: in the cable, at the switch, or on the way to a GPU.

// Whether a device has its own wire and slot, as far as this host can see.
inline bool is_own_card(const Device& device) {
  return device.included && device.role != Role::kPlanes && !device.has_local_parent();
}

// What to do about a collector that was refused. `drop_in` is a file in systemd/, and `value` is
// one of the chart's.
inline std::string privilege_fix(const std::string& needs, const std::string& drop_in,
                                 const std::string& value) {
  return "it needs " + needs + ": install the systemd drop-in " + drop_in + ", or set " + value +
         ": true in the Helm chart";
}

// One target for work that serves all cards at once. It is a new one whenever the cards change.
inline std::vector<Target> all_cards_at_once(const Survey& survey) {
  std::string cards;
  for (const auto& device : survey.host.devices) {
    if (is_own_card(*device)) cards += device->name + "/" + std::to_string(device->inode) + "/";
  }
  if (cards.empty()) return {};
  return {{.version = std::hash<std::string>{}(cards)}};
}

}  // namespace hca
