#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "collectors/core/family.h"

namespace hca {

// One name of the vocabulary that all vendors share, and where its value comes from.
struct PortCounter {
  Family family;
  std::string_view file{};       // in counters/, if the standard has it
  unsigned bits = 64;            // there; a narrower counter sticks at its ceiling
  std::string_view wide_file{};  // in counters_ext/, preferred where old vendor stacks have it
  std::string_view hw_names{};   // in hw_counters/: alternatives split by |, sums joined by +
  bool in_words = false;         // `file` counts words, not bytes

  // Bytes and packets are the ones that can come from either directory.
  [[nodiscard]] constexpr bool is_traffic() const { return !file.empty() && !hw_names.empty(); }
};

std::span<const PortCounter> port_counters();

inline constexpr Family kCountersSaturated{
    "rdma_port_counters_saturated", Type::kGauge, "device port counter",
    "1 while that counter is stuck at its ceiling, where its rate looks healthy."};

}  // namespace hca
