#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "base/numbers.h"

// A partition key is the partition's number, with the top bit set for a full member.
namespace hca {

constexpr uint16_t partition_of(uint16_t key) { return key & 0x7fffU; }
constexpr bool is_full_member(uint16_t key) { return key != partition_of(key); }

inline std::string pkey_text(uint16_t key) { return fmt::format("{:#06x}", key); }

// Keys are always written in hex, with or without 0x. Partition 0 is no partition.
inline Result<uint16_t> parse_pkey(std::string_view text) {
  const uint64_t key = parse_hex(text).value_or(0);
  if (key <= UINT16_MAX && partition_of(key) != 0) return key;
  return failure("expected a partition key in hex, such as 0x8001");
}

}  // namespace hca
