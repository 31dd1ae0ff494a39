#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "collectors/counters/counter_mapper.h"

namespace hca::hfi1 {

// Room for any names file or values file, each of which must be fetched with one read.
inline constexpr size_t kCounterFileLimit = size_t{64} << 10;

// A names file. Line i names value i, so a garbled line keeps its place.
Result<std::vector<std::string>> parse_counter_names(std::string_view text);

// A values file: `count` 64-bit numbers in this machine's byte order, and nothing else.
Result<std::vector<uint64_t>> parse_counter_values(std::string_view bytes, size_t count);

// "XmitDscdVl3,32" is XmitDscdVl on virtual lane 3. Those that fail as zero come from the link
// controller, and read 0 when that cannot be asked.
Result<CounterName> parse_counter_name(std::string_view name);

}  // namespace hca::hfi1
