#pragma once

#include <cstdint>

#include "base/numbers.h"

namespace hca {

// A 32-bit counter that its driver prints as signed, so that it looks negative from 2^31 on.
inline Result<uint64_t> parse_signed_counter(std::string_view text) {
  const auto number = parse_signed(text);
  if (!number || *number < INT32_MIN || *number > UINT32_MAX) {
    return not_a("a 32-bit number", text);
  }
  return static_cast<uint32_t>(*number);
}

}  // namespace hca
