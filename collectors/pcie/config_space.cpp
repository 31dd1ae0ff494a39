#include "collectors/pcie/config_space.h"

namespace hca {
namespace {

constexpr size_t kFirstCapabilityPointer = 0x34, kEndOfHeader = 0x40, kFirstExtended = 0x100;
// A damaged list can lead in a circle.
constexpr int kMostCapabilities = 64;

// The kernel ends the file after the header for a reader without privilege.
Result<uint32_t> config_word(Kernel& kernel, const std::string& path, size_t offset) {
  const auto bytes = kernel.ask(request::ReadPart{path, offset, sizeof(uint32_t)});
  if (!bytes) return failure(bytes.error());
  if (bytes->size() != sizeof(uint32_t)) return system_failure(EPERM);
  uint32_t word = 0;
  for (size_t i = bytes->size(); i-- > 0;) word = word << 8U | static_cast<uint8_t>((*bytes)[i]);
  return word;
}

// Where the capability starts, or 0.
Result<size_t> find_capability(Kernel& kernel, const std::string& path, PciRegister wanted) {
  const auto pointer = config_word(kernel, path, kFirstCapabilityPointer);
  if (!pointer) return failure(pointer.error());
  if (*pointer == UINT32_MAX) return system_failure(ENODEV);  // it has left the bus
  const size_t lowest = wanted.is_extended ? kFirstExtended : kEndOfHeader;
  size_t at = wanted.is_extended ? kFirstExtended : *pointer & 0xfcU;
  for (int seen = 0; at >= lowest && seen < kMostCapabilities; ++seen) {
    const auto header = config_word(kernel, path, at);
    // The file also ends there if the function has no extended space.
    if (!header && at == kFirstExtended && config_word(kernel, path, kEndOfHeader)) break;
    if (!header) return failure(header.error());
    if (*header == UINT32_MAX) break;
    if ((*header & (wanted.is_extended ? 0xffffU : 0xffU)) == wanted.capability) return at;
    at = wanted.is_extended ? (*header >> 20U) & 0xffcU : (*header >> 8U) & 0xfcU;
  }
  return 0;
}

}  // namespace

Result<std::optional<uint16_t>> read_register(Kernel& kernel, const std::string& function,
                                              PciRegister wanted) {
  const std::string path = function + "/config";
  const auto start = find_capability(kernel, path, wanted);
  if (!start) return failure(start.error());
  if (*start == 0) return std::nullopt;
  const size_t within = wanted.offset % sizeof(uint32_t);
  const auto word = config_word(kernel, path, *start + wanted.offset - within);
  if (!word) return failure(word.error());
  if (*word == UINT32_MAX) return system_failure(ENODEV);
  return static_cast<uint16_t>(*word >> (8 * within));
}

}  // namespace hca
