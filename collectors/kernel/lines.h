#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/numbers.h"
#include "base/text.h"

namespace hca {

inline constexpr size_t kMaxLineBytes = 1024;
inline constexpr size_t kMaxGarbledLines = 1000;

// What a parser from text to Result<T> gives: T.
template <class Parse>
using ParsedBy = typename std::invoke_result_t<Parse, std::string_view>::value_type;

template <class Record>
struct Lines {
  std::vector<Record> records;
  std::vector<Error> errors;
};

// Parses a file of one record a line. A garbled line costs that line, but a file with more than
// kMaxGarbledLines of them is refused. Lines that begin with a tab are detail, and are skipped.
template <class ParseLine>
Result<Lines<ParsedBy<ParseLine>>> parse_lines(std::string_view text, ParseLine parse_line) {
  Lines<ParsedBy<ParseLine>> lines;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    if (line.starts_with('\t') || trim(line).empty()) continue;
    auto record = line.size() > kMaxLineBytes ? not_a("a shorter line", line) : parse_line(line);
    if (record) {
      lines.records.push_back(std::move(*record));
    } else if (lines.errors.size() < kMaxGarbledLines) {
      lines.errors.push_back(record.error());
    } else {
      return failure("more than " + std::to_string(kMaxGarbledLines) + " garbled lines");
    }
  }
  return lines;
}

// Whether text from the kernel can pass for the name of a counter or a command.
inline bool is_plain_name(std::string_view name) {
  constexpr size_t kMaxBytes = 64;
  const auto printable = [](char c) { return c >= ' ' && c <= '~'; };
  return !name.empty() && name.size() <= kMaxBytes && std::ranges::all_of(name, printable);
}

// A 32-bit counter that its driver prints as signed, so that it looks negative from 2^31 on.
inline Result<uint64_t> parse_signed_counter(std::string_view text) {
  const auto number = parse_signed(text);
  if (!number || *number < INT32_MIN || *number > UINT32_MAX) {
    return not_a("a 32-bit number", text);
  }
  return static_cast<uint32_t>(*number);
}

}  // namespace hca
