#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "collectors/rdma/transceivers/module.h"

namespace hca::transceiver {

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
  [[nodiscard]] std::string name(uint32_t at) const;  // 16 characters, padded with spaces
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
