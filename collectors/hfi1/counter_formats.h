#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace hca::hfi1 {

// Room for any names file or values file, each of which must be fetched with one read.
inline constexpr size_t kCounterFileLimit = size_t{64} << 10;

// A names file. Line i names value i, so a garbled line keeps its place.
Result<std::vector<std::string>> parse_counter_names(std::string_view text);

// A values file: `count` 64-bit numbers in this machine's byte order, and nothing else.
Result<std::vector<uint64_t>> parse_counter_values(std::string_view bytes, size_t count);

struct CounterName {
  std::string base;
  std::string_view index_label{};  // vl, engine, context or lane; empty if it has no index
  uint64_t index = 0;
  bool from_link_controller = false;  // and therefore reads 0 when that cannot be asked

  bool operator==(const CounterName&) const = default;
};

// "XmitDscdVl3,32" is XmitDscdVl on virtual lane 3.
Result<CounterName> parse_counter_name(std::string_view name);

}  // namespace hca::hfi1
