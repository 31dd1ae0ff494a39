#pragma once

#include <cstdint>
#include <string>

#include "collectors/kernel/kernel.h"

namespace hca {

// The performance management agent of one of this host's own ports.
struct PortAgent {
  // Bits of the PortCounters attribute's CounterSelect and CounterSelect2.
  static constexpr uint32_t kErrors = 0x0fff;
  static constexpr uint32_t kTraffic = 0xf000;
  static constexpr uint32_t kWait = 0x10000;

  Kernel& kernel;
  std::string device;
  uint32_t port;
  uint32_t lid;

  // Can it be reached, and does it keep these counters?
  [[nodiscard]] Result<void> check(uint32_t counters) const;

  // kTraffic clears the 64-bit counters too, where there are some.
  [[nodiscard]] Result<void> clear(uint32_t counters) const;
};

}  // namespace hca
