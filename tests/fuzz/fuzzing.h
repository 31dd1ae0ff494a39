#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "collectors/kernel/lines.h"

namespace hca::fuzzing {

inline std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

// Parses `text` line by line, and demands that `holds` is true of every record.
template <class ParseLine, class Property>
void require_of_lines(std::string_view text, ParseLine parse_line, Property holds) {
  if (const auto lines = parse_lines(text, parse_line)) {
    require(std::ranges::all_of(lines->records, holds));
  }
}

}  // namespace hca::fuzzing
