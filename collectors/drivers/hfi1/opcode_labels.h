#pragma once

#include <map>
#include <string>

#include "collectors/drivers/hfi1/opcode_names.h"
#include "model/labels.h"

namespace hca::hfi1 {

// The labels of one device's opcodes in one direction, each prepared when it is first seen.
class OpcodeLabels {
 public:
  OpcodeLabels(std::string_view device, std::string_view direction)
      : common_{{"device", device}, {"direction", direction}} {}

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
