#pragma once

#include "model/families/family.h"

namespace hca::family {

inline constexpr Family kEthernetUp{
    "rdma_ethernet_up", Type::kGauge, "device port interface",
    "1 if the physical interface under a RoCE port is up and has a link.", Profile::kMinimal};
inline constexpr Family kEthernetLinkDowned{
    "rdma_ethernet_link_downed_total",
    Type::kCounter,
    "device port interface",
    "Link losses: the wire's own count if the driver has one, or else carrier losses.",
    Profile::kMinimal,
    CounterKind::kError,
    "link loss"};
inline constexpr Family kEthernetDownInfo{
    "rdma_ethernet_down_info", Type::kInfo, "device port interface reason",
    "Why the driver says that the physical interface has no link."};
inline constexpr Family kEthernetPauseFrames{
    "rdma_ethernet_pause_frames_total",
    Type::kCounter,
    "device port interface direction priority",
    "Pause frames. Received ones ask this port to stop; priority global is link-level pause.",
    Profile::kMinimal,
    CounterKind::kCongestion,
    "",
    "direction receive transmit"};
inline constexpr Family kEthernetPauseSeconds{
    "rdma_ethernet_pause_seconds_total", Type::kCounter, "device port interface direction priority",
    "Time paused by the frames received or transmitted.", Profile::kMinimal};
inline constexpr Family kEthernetPauseStorms{
    "rdma_ethernet_pause_storms_total",
    Type::kCounter,
    "device port interface",
    "Times that the port kept pausing its peer for too long.",
    Profile::kDefault,
    CounterKind::kCongestion};
inline constexpr Family kEthernetDiscards{"rdma_ethernet_discards_total",
                                          Type::kCounter,
                                          "device port interface direction",
                                          "Frames that the physical port dropped.",
                                          Profile::kMinimal,
                                          CounterKind::kError,
                                          "discard",
                                          "direction receive transmit"};
inline constexpr Family kEthernetCrcErrors{"rdma_ethernet_crc_errors_total",
                                           Type::kCounter,
                                           "device port interface",
                                           "Frames received with a bad checksum.",
                                           Profile::kMinimal,
                                           CounterKind::kError,
                                           "CRC error"};
inline constexpr Family kEthernetFecCorrections{
    "rdma_ethernet_fec_corrections_total", Type::kCounter, "device port interface",
    "Errors that forward error correction repaired: blocks, or bits on mlx5."};
inline constexpr Family kEthernetFecFailures{
    "rdma_ethernet_fec_failures_total",
    Type::kCounter,
    "device port interface",
    "Errors that forward error correction could not repair: blocks, or symbols on mlx5.",
    Profile::kMinimal,
    CounterKind::kError,
    "FEC failure"};
inline constexpr Family kEthernetPcieStalls{
    "rdma_ethernet_pcie_stalls_total",
    Type::kCounter,
    "device port interface direction",
    "Seconds in which the adapter's PCIe reads or writes were stalled over 30% of the time.",
    Profile::kDefault,
    CounterKind::kCongestion,
    "",
    "direction read write"};
inline constexpr Family kEthernetAggregated{
    "__ethernet_aggregated", Type::kGauge, "device port interface",
    "1 if this member of an 802.3ad bond is in its active aggregator."};

}  // namespace hca::family
