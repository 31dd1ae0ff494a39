#pragma once

#include "collectors/core/host.h"

namespace hca {

// A sub-function has no PCI function of its own: its `pci_path` is its parent's.
inline bool is_sub_function(const Device& device) {
  return device.bus_name.find(".sf.") != std::string::npos;
}

}  // namespace hca
