#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace hca {

struct Paths {
  std::string sysfs;
  std::string debugfs;
  std::string procfs;
};

// An RDMA device, as far as links and directory names tell. No file was opened to learn this.
struct Device {
  std::string name;
  std::string path;       // its entry in the class directory
  uint64_t inode = 0;     // survives a rename; changes when the driver registers it anew
  bool included = false;  // by the filter; nothing under an excluded device may be opened
  std::string driver;     // mlx5, hfi1, irdma...; else the bus driver's name, or empty
  std::string bus_name;   // where `device` links to: 0000:3b:00.0, mlx5_core.sf.2, or empty
  std::string pci_path;   // the nearest PCI function above it, or empty
  std::string pci_address;
  std::string parent_pci_address;  // the physical function, if this is a virtual one
  std::vector<uint32_t> ports;     // ascending; empty if excluded

  [[nodiscard]] std::string port_path(uint32_t port) const {
    return path + "/ports/" + std::to_string(port);
  }
  bool operator==(const Device&) const = default;
};

struct DebugDirectory {
  std::string name;
  uint64_t inode = 0;

  bool operator==(const DebugDirectory&) const = default;
};

// A driver's top directory in debugfs.
struct DebugRoot {
  std::string name;
  std::string path;
  int error = 0;                            // errno of listing it
  std::vector<DebugDirectory> directories;  // by name; links and files are left out

  bool operator==(const DebugRoot&) const = default;
};

enum class DebugfsState { kMounted, kNotMounted, kNotPermitted };

// What is plugged in now. Immutable: a change gives a new Host.
struct Host {
  Paths paths;
  std::optional<Error> listing_error;                  // the devices could not be listed
  std::vector<std::shared_ptr<const Device>> devices;  // by name, excluded ones too
  DebugfsState debugfs = DebugfsState::kNotMounted;
  std::vector<DebugRoot> debug_roots;  // those that exist, of the ones that collectors name

  [[nodiscard]] const DebugRoot* debug_root(std::string_view name) const {
    for (const DebugRoot& root : debug_roots) {
      if (root.name == name) return &root;
    }
    return nullptr;
  }
};

}  // namespace hca
