#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "exporter/history/history.h"

// The stored form of a history, which docs/history.md describes. Each line stands by itself, so a
// file can be appended to, and one that was cut short has lost only its last line.
namespace hca {

inline constexpr size_t kLongestHistory = size_t{10} << 20U;

struct ParsedHistory {
  History history;
  size_t bad_lines = 0;  // which were left out
  bool is_torn = false;  // the last line has no end, and was left out too
};

// It fails only for a later version.
Result<ParsedHistory> parse_history(std::string_view text);

// The workloads go to a file of their own, in the same format.
std::string print_history(const History& history);
std::string print_stays(const Stays& stays);

// The lines that add `history.unsaved` to what was stored before.
std::string print_unsaved(const History& history);

}  // namespace hca
