#include "collectors/pcie/card_identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "collectors/pcie/pcie.h"

namespace hca {
namespace {

constexpr size_t kMostProductBytes = 32768;
constexpr size_t kItemHeadBytes = 3;

size_t byte_at(std::string_view bytes, size_t at) { return static_cast<uint8_t>(bytes[at]); }

// Takes a head and `size` bytes off the front, and returns those. An item that is cut has none.
std::string_view take_item(std::string_view& bytes, size_t size) {
  const std::string_view item = bytes.substr(kItemHeadBytes, size);
  bytes.remove_prefix(kItemHeadBytes + item.size());
  return item.size() == size ? item : "";
}

// Each field has two letters and a length.
void take_fields(std::string_view fields, ProductData& data) {
  while (fields.size() >= kItemHeadBytes) {
    const std::string_view keyword = fields.substr(0, 2);
    const std::string_view value = trim(take_item(fields, byte_at(fields, 2)));
    if (keyword == "PN") data.part_number = value;
    if (keyword == "SN") data.serial_number = value;
    if (keyword == "EC") data.revision = value;
  }
}

}  // namespace

Result<ProductData> parse_product_data(std::string_view bytes) {
  constexpr size_t kName = 0x82;
  constexpr size_t kReadOnlyFields = 0x90;
  if (bytes.empty() || byte_at(bytes, 0) != kName) return failure("it is blank or damaged");
  ProductData data;
  // Each item has a tag and a length of two bytes. The tag at the end has its top bit clear.
  while (bytes.size() >= kItemHeadBytes && (byte_at(bytes, 0) & 0x80U) != 0) {
    const size_t tag = byte_at(bytes, 0);
    const std::string_view item = take_item(bytes, byte_at(bytes, 1) | byte_at(bytes, 2) << 8U);
    if (tag == kName) data.name = trim(item);
    if (tag == kReadOnlyFields) take_fields(item, data);
  }
  return data;
}

Result<ProductData> read_product_data(Kernel& kernel, const std::string& pci_path) {
  const std::string own = pci_path + "/vpd";
  const std::string path = kernel.exists(own) ? own : pci_path + "/physfn/vpd";
  return kernel.read_all(path, kMostProductBytes, 0).and_then(parse_product_data);
}

CardPlace place_of_card(Kernel& kernel, const std::string& sysfs, const std::string& pci_path) {
  const std::string directory = sysfs + "/bus/pci/slots";
  std::map<std::string, std::string> slots;  // by an address without its function
  for (const std::string& name : kernel.names_or_empty(directory)) {
    slots.emplace(kernel.text_or_empty(fmt::format("{}/{}/address", directory, name)), name);
  }
  CardPlace place{.slot = "", .path = {base_name(pci_path)}};
  for (const std::string& bridge : bridges_above(pci_path)) place.path.push_back(base_name(bridge));
  // A card with a PCIe switch of its own has its slot further up.
  for (const std::string& address : place.path) {
    const auto found = slots.find(address.substr(0, address.rfind('.')));
    if (place.slot.empty() && found != slots.end()) place.slot = found->second;
  }
  std::ranges::reverse(place.path);
  return place;
}

}  // namespace hca
