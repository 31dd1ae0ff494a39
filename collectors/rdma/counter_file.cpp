#include "collectors/rdma/counter_file.h"

#include <algorithm>

namespace hca {
namespace {

struct DriverQuirks {
  std::string_view driver;
  CounterQuirks quirks;
};

constexpr auto kQuirks = std::to_array<DriverQuirks>({
    // Omni-Path counts 8-byte flits where InfiniBand counts 4-byte words.
    {"hfi1",
     {.word_bytes = 8,
      .constant_files =
          "symbol_error VL15_dropped port_xmit_wait unicast_rcv_packets unicast_xmit_packets",
      .hw_counters_read_elsewhere = true}},
    {"hns", {.makes_up_zeros = true}},
    {"mlx4", {.makes_up_zeros = true}},
    {"ionic", {.all_ones_is_unknown = true}},
});

Result<std::optional<uint64_t>> parse_counter(std::string_view text) {
  // Old kernels made these files even for drivers with nothing behind them.
  if (text.starts_with("N/A")) return std::nullopt;
  return parse_decimal(text);
}

}  // namespace

CounterQuirks counter_quirks(std::string_view driver) {
  const auto* row = std::ranges::find(kQuirks, driver, &DriverQuirks::driver);
  return row == kQuirks.end() ? CounterQuirks{} : row->quirks;
}

void CounterFile::read(const CounterQuirks& quirks, Batch& batch) {
  value_ = attribute_.read(batch, parse_counter).value_or(std::nullopt);
  if (value_ && quirks.makes_up_zeros && !zero_guard_.believes(*value_)) value_.reset();
  if (value_ == UINT64_MAX && quirks.all_ones_is_unknown) value_.reset();
}

}  // namespace hca
