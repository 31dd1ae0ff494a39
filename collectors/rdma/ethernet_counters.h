#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "collectors/core/family.h"

namespace hca::ethernet {

inline constexpr Family kPauseFrames{
    "rdma_ethernet_pause_frames_total", Type::kCounter, "device port interface direction priority",
    "Pause frames. Received ones ask this port to stop; priority global is link-level pause."};
inline constexpr Family kPauseSeconds{"rdma_ethernet_pause_seconds_total", Type::kCounter,
                                      "device port interface direction priority",
                                      "Time paused by the frames received or transmitted."};
inline constexpr Family kPauseStorms{"rdma_ethernet_pause_storms_total", Type::kCounter,
                                     "device port interface",
                                     "Times that the port kept pausing its peer for too long."};
inline constexpr Family kDiscards{"rdma_ethernet_discards_total", Type::kCounter,
                                  "device port interface direction",
                                  "Frames that the physical port dropped."};
inline constexpr Family kCrcErrors{"rdma_ethernet_crc_errors_total", Type::kCounter,
                                   "device port interface", "Frames received with a bad checksum."};
inline constexpr Family kFecCorrections{
    "rdma_ethernet_fec_corrections_total", Type::kCounter, "device port interface",
    "Errors that forward error correction repaired: blocks, or bits on mlx5."};
inline constexpr Family kFecFailures{
    "rdma_ethernet_fec_failures_total", Type::kCounter, "device port interface",
    "Errors that forward error correction could not repair: blocks, or symbols on mlx5."};
inline constexpr Family kPcieStalls{
    "rdma_ethernet_pcie_stalls_total", Type::kCounter, "device port interface direction",
    "Seconds in which the adapter's PCIe reads or writes were stalled over 30% of the time."};

// Where one of a driver's statistics goes. Several that go to one place are summed.
struct Series {
  const Family* family;
  std::string_view direction;
  std::string priority;
  double units_per_second;  // 0 unless it is a time

  bool operator<(const Series& other) const {
    return std::tie(family->name, direction, priority) <
           std::tie(other.family->name, other.direction, other.priority);
  }
};

// By the name that `ethtool -S` prints. Empty for a driver that we have no table for.
using CounterNames = std::map<std::string, Series, std::less<>>;
CounterNames counter_names(std::string_view driver);

}  // namespace hca::ethernet
