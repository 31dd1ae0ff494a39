#include "collectors/drivers/mlx5/phy_pages.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "model/families/phy.h"

namespace hca::mlx5 {
namespace {

constexpr size_t kMostLanes = 8;
constexpr size_t kMostBins = 19;

// The first row that covers a code names it.
struct Codes {
  uint16_t first, last;
  std::string_view name;
};

constexpr auto kStatuses = std::to_array<Codes>({
    {0, 0, "ok"},
    {1, 1, "disabled"},
    {2, 4, "negotiation_failed"},
    {5, 8, "training_failed"},
    {9, 13, "logical_mismatch"},
    {14, 14, "remote_fault"},
    {15, 15, "poor_signal"},
    {16, 16, "cable_mismatch"},
    {17, 17, "poor_signal"},
    {24, 32, "cable_mismatch"},
    {34, 35, "speed_degraded"},
    {38, 39, "negotiation_failed"},
    {42, 42, "poor_signal"},
    {48, 49, "poor_signal"},
    {52, 52, "poor_signal"},
    {57, 57, "no_signal"},
    {60, 60, "no_partner"},
    {128, 128, "unknown"},
    {1023, 1023, "unknown"},
    {1024, 1024, "unplugged"},
    {1026, 1026, "bus_stuck"},
    {1025, 1029, "cable_unsupported"},
    {1030, 1030, "overheated"},
    {1031, 1031, "cable_shorted"},
    {1032, 1032, "power_budget"},
    {1033, 1034, "disabled"},
    {1035, 1035, "power_budget"},
    {1040, 1040, "power_budget"},
    {1042, 1053, "module_fault"},
});

constexpr auto kDownReasons = std::to_array<Codes>({
    {0, 1, "unknown"},
    {2, 2, "high_error_ratio"},
    {3, 6, "lost_lock"},
    {9, 9, "high_error_ratio"},
    {10, 10, "retransmission_timeout"},
    {11, 11, "heartbeat_errors"},
    {12, 12, "credit_watchdog"},
    {13, 13, "link_integrity"},
    {14, 14, "buffer_overrun"},
    {16, 16, "command_after_errors"},
    {18, 18, "command_after_errors"},
    {15, 17, "command"},
    {20, 20, "remote_fault"},
    {21, 21, "peer_retrained"},
    {22, 22, "command"},
    {23, 23, "unplugged"},
    {24, 24, "module_unreachable"},
    {25, 25, "overheated"},
    {26, 27, "power"},
    {28, 30, "high_error_ratio"},
    {31, 31, "credit_watchdog"},
    {32, 32, "peer_asleep"},
    {33, 34, "peer_disabled"},
    {35, 35, "peer_overheated"},
    {36, 36, "peer_forced_down"},
    {37, 37, "peer_reset"},
    {38, 38, "reset"},
    {39, 39, "high_error_ratio"},
});

std::string_view name_of_code(std::span<const Codes> table, uint64_t code) {
  const auto row = std::ranges::find_if(
      table, [&](const Codes& codes) { return codes.first <= code && code <= codes.last; });
  return row == table.end() ? "other" : row->name;
}

// All ones is what a counter that firmware lacks, or a dead adapter, reads as.
void add_count(const Family& family, const Labels& labels, std::string_view page, size_t at,
               Batch& batch) {
  const uint64_t count = number_in(page, kPageStart + at, sizeof count);
  if (count != UINT64_MAX) batch.add(family, labels, count);
}

}  // namespace

uint64_t number_in(std::string_view page, size_t at, size_t bytes) {
  uint64_t number = 0;
  for (size_t i = at; i < at + bytes; ++i) {
    number = number << 8U | (i < page.size() ? static_cast<uint8_t>(page[i]) : 0U);
  }
  return number;
}

PhyFeatures features_in(std::string_view page) {
  // Each mask has 128 bits, with bit 0 in its last byte.
  const auto has = [&](size_t mask, size_t bit) {
    return (number_in(page, mask + 15 - bit / 8, 1) >> bit % 8 & 1U) != 0;
  };
  const auto has_feature = [&](size_t bit) { return has(0x28, bit); };
  const auto has_register = [&](PortPage of) { return has(0x08, row_of(of).register_id & 0x7fU); };
  return {.bit_errors = has_feature(0),
          .lane_errors = has_feature(5),
          .effective_errors = has_feature(54),
          .diagnosis = has_feature(43) || has_register(PortPage::kStatus),
          .microwatts = has_feature(66),
          .histogram = has_register(PortPage::kHistogramBins)};
}

std::vector<ModuleLane> lanes_in(std::string_view page) {
  const bool receives_apart = (number_in(page, 0, 1) & 0x80U) != 0;
  const bool is_unmapped = (number_in(page, 0, 1) & 0x10U) != 0;
  std::vector<ModuleLane> lanes;
  for (uint8_t lane = 0; lane < std::min<uint64_t>(number_in(page, 3, 1), kMostLanes); ++lane) {
    const auto module_lane = [&](size_t byte) {
      return static_cast<uint8_t>(
          is_unmapped ? lane : number_in(page, 4 + size_t{4} * lane + byte, 1) & 0xfU);
    };
    lanes.push_back({module_lane(1), module_lane(receives_apart ? 0 : 1)});
  }
  return lanes;
}

uint64_t link_losses_in(std::string_view page) { return number_in(page, kPageStart + 0xc0, 4); }

std::string_view status_in(std::string_view page) {
  return name_of_code(kStatuses, number_in(page, kPageStart + 6, 2));
}

std::vector<std::string> bins_in(std::string_view page) {
  std::vector<std::string> bins;
  if (number_in(page, 0, 1) >> 4U == 0) return bins;
  for (size_t bin = 0; bin < std::min<uint64_t>(number_in(page, 5, 1), kMostBins); ++bin) {
    const uint64_t high = number_in(page, 0x11 + 4 * bin, 1) & 0x3fU;
    const uint64_t low = number_in(page, 0x13 + 4 * bin, 1) & 0x3fU;
    std::string name = low >= high ? std::to_string(low) : fmt::format("{}-{}", low, high);
    if (std::ranges::count(bins, name) > 0) break;
    bins.push_back(std::move(name));
  }
  return bins;
}

LastDown last_down_in(std::string_view page) {
  constexpr auto kSides = std::to_array<std::string_view>({"unknown", "local", "remote"});
  const uint64_t blamed = number_in(page, kPageStart + 3, 1) & 0xfU;
  const uint64_t ours = number_in(page, kPageStart + 7, 1);
  const uint64_t theirs = number_in(page, kPageStart + 11, 1);
  if (blamed == 0 && ours == 0 && theirs == 0) return {};
  const std::string_view side = kSides.at(blamed < kSides.size() ? blamed : 0);
  // The end that caused it knows best why, unless ours already tells what the peer did.
  const bool tells_of_peer = ours >= 32 && ours <= 37;
  const bool takes_theirs = theirs > 1 && (ours <= 1 || (side == "remote" && !tells_of_peer));
  return {side, name_of_code(kDownReasons, takes_theirs ? theirs : ours)};
}

void add_bit_errors(std::string_view page, const PhyFeatures& features, size_t lanes,
                    const Labels& port, Batch& batch) {
  add_count(family::kPortPhyReceivedBits, port, page, 0x08, batch);
  add_count(family::kPortPhySymbolErrors, port, page, 0x10, batch);
  if (features.effective_errors)
    add_count(family::kPortPhyEffectiveErrors, port, page, 0x7c, batch);
  for (size_t lane = 0; features.lane_errors && lane < lanes; ++lane) {
    add_count(family::kPortPhyRawErrors, port.with("lane", lane + 1), page, 0x20 + 8 * lane, batch);
  }
}

void add_resends(std::string_view page, const Labels& port, Batch& batch) {
  add_count(family::kPortPhyResentCodewords, port, page, 0x20, batch);
}

void add_histogram(std::string_view page, const std::vector<std::string>& bins, const Labels& port,
                   Batch& batch) {
  for (size_t bin = 0; bin < bins.size(); ++bin) {
    add_count(family::kPortFecCodewords, port.with("errors", bins[bin]), page, 8 * bin, batch);
  }
}

}  // namespace hca::mlx5
