#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/labels.h"

namespace hca::hfi1 {

// A packet's base transport header opcode by name, RC_RDMA_WRITE_ONLY. UNKNOWN if it has none.
std::string opcode_name(uint8_t opcode);

// The reverse, in either case. UNKNOWN names no opcode.
std::optional<uint8_t> opcode_named(std::string_view name);

// As in labels: 0x0a.
std::string opcode_number(uint8_t opcode);

// The labels of one device's opcodes in one direction, each prepared when it is first seen.
class OpcodeLabels {
 public:
  OpcodeLabels(const Labels& device, std::string_view direction)
      : common_(device.with("direction", direction)) {}

  const Labels& of(uint8_t opcode) {
    const auto [entry, is_new] = known_.try_emplace(opcode);
    if (is_new) {
      entry->second =
          common_.with("opcode", opcode_number(opcode)).with("name", opcode_name(opcode));
    }
    return entry->second;
  }

 private:
  Labels common_;
  std::map<uint8_t, Labels> known_;
};

}  // namespace hca::hfi1
