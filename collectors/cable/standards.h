#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "collectors/cable/module.h"

namespace hca::transceiver {

inline constexpr uint32_t kNameBytes = 16;

// The bytes that say what a module is, and where its names are among them.
struct Nameplate {
  ModuleRange range;
  uint32_t vendor;
  uint32_t part;
  uint32_t serial;
};

inline constexpr Nameplate kSff8472Plate{{0, 0, 96}, 20, 40, 68};
inline constexpr Nameplate kSff8636Plate{{0, 147, 74}, 148, 168, 196};
inline constexpr Nameplate kCmisPlate{{0, 129, 84}, 129, 148, 166};
inline constexpr std::array kNameplates{kSff8472Plate, kSff8636Plate, kCmisPlate};

// Bytes of a module's memory, addressed as the standards number them.
struct Bytes {
  uint32_t first;
  std::string data;

  uint8_t operator[](uint32_t at) const { return static_cast<uint8_t>(data.at(at - first)); }
  [[nodiscard]] bool bit(uint32_t at, unsigned number) const {
    return ((*this)[at] >> number & 1U) != 0;
  }
  [[nodiscard]] uint16_t word(uint32_t at) const {
    return static_cast<uint16_t>((*this)[at] << 8U | (*this)[at + 1]);
  }
  [[nodiscard]] std::string name(uint32_t at) const;  // without its padding
};

Result<Bytes> fetch(const Memory& memory, const ModuleRange& range);

// Some drivers offer only the start of the memory. What lies past it is no error, only unknown.
bool is_out_of_reach(const Error& error);

// Each gives all of a module but its type and the values of its limits.
// A module that is not `paged` has only its lower half and page 0.
Result<Module> describe_sff8472(const Memory& memory);
Result<Module> describe_sff8636(const Memory& memory, bool paged);
Result<Module> describe_cmis(const Memory& memory, bool paged);

}  // namespace hca::transceiver
