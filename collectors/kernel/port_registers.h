#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hca {

// Every page of an mlx5 port's registers that is ever asked for. The way to them can also write,
// and one bit in a read of PPCNT clears its counters. So a request is a row of this table, and
// nothing else goes into it.
enum class PortPage : uint8_t {
  kCapabilities,
  kLanes,
  kLinkCounters,
  kBitErrors,
  kResends,
  kHistogram,
  kHistogramBins,
  kStatus,
  kModule,
  kModuleInMicrowatts,
  kLastDown,
};

struct PortPageRow {
  std::string_view name;  // as a recording files it
  uint16_t register_id;
  uint16_t size;
  std::array<uint8_t, 8> start;  // of the register, whose other bytes are zero
};

// In the order of PortPage. Byte 1 is the port, and each PCI function has only one.
inline constexpr auto kPortPages = std::to_array<PortPageRow>({
    {"PCAM", 0x507f, 80, {}},
    {"PMLP", 0x5002, 64, {0, 1}},
    {"PPCNT 0x12", 0x5008, 256, {0, 1, 0, 0x12}},
    {"PPCNT 0x16", 0x5008, 256, {0, 1, 0, 0x16}},
    {"PPCNT 0x22", 0x5008, 256, {0, 1, 0, 0x22}},
    {"PPCNT 0x23", 0x5008, 256, {0, 1, 0, 0x23}},
    {"PPHCR", 0x503e, 92, {0, 1}},
    {"PDDR 1", 0x5031, 256, {0, 1, 0, 0, 0, 0, 0, 1}},
    {"PDDR 3", 0x5031, 256, {0, 1, 0, 0, 0, 0, 0, 3}},
    {"PDDR 3 in microwatts", 0x5031, 256, {0, 1, 0, 0, 0x20, 0, 0, 3}},
    {"PDDR 6", 0x5031, 256, {0, 1, 0, 0, 0, 0, 0, 6}},
});

constexpr const PortPageRow& row_of(PortPage page) {
  return kPortPages.at(static_cast<size_t>(page));
}

// The contents of a page of PPCNT or PDDR follow the bytes that select it.
inline constexpr size_t kPageStart = 8;

// In the module's page.
inline constexpr size_t kModuleSerialAt = kPageStart + 0x3c;
inline constexpr size_t kModuleNameBytes = 16;
inline constexpr size_t kModuleBytesUsed = kPageStart + 0xa0;

}  // namespace hca
