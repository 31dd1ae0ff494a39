#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// The directories of the bridges above a PCI function, the nearest first.
std::vector<std::string> bridges_above(const std::string& pci_path);

// Where each GPU is in the PCI tree, in the order of their addresses.
std::vector<std::string> gpu_paths(const Reading& reading, Batch& batch);

// `16.0 GT/s PCIe` in transfers a second; 0 where the kernel says that it is unknown.
Result<uint64_t> parse_link_speed(std::string_view text);

// In lanes; 0 for a number that no link has, as read from a card that has left the bus.
Result<uint64_t> parse_link_width(std::string_view text);

// The TOTAL_ERR_ line of an aer_dev_ file.
Result<uint64_t> parse_aer_total(std::string_view text);

}  // namespace hca
