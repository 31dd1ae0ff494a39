#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collectors/kernel/kernel.h"

// What a vendor's ticket asks about a card, and no scrape reads.
namespace hca {

// PCI's vital product data. Its text is the card's own, and may be any bytes.
struct ProductData {
  std::string name, part_number, serial_number, revision;
};

Result<ProductData> parse_product_data(std::string_view bytes);

// Only root may read it. Firmware answers four bytes at a time, so it can take seconds.
Result<ProductData> read_product_data(Kernel& kernel, const std::string& pci_path);

struct CardPlace {
  std::string slot;               // as the board's firmware labels it, if it does
  std::vector<std::string> path;  // PCI addresses, from the root port down to the function
};

CardPlace place_of_card(Kernel& kernel, const std::string& sysfs, const std::string& pci_path);

}  // namespace hca
