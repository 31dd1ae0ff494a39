#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/value.h"

// What goes into the cells of `top` and `measure`. An unknown figure is a dash.
namespace hca {

// At most five characters: 9999, 12.3k, 456M.
std::string short_count(std::optional<double> count);

// 999 B, 12.3 GB.
std::string short_bytes(std::optional<double> bytes);

// In Gb/s, without the unit.
std::string gigabits(std::optional<double> bytes_per_second);

// symbol_errors=3 link_downed=1
std::string counts_text(const std::map<std::string, Integer>& counts);

}  // namespace hca
