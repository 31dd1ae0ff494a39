#pragma once

#include "model/families/family.h"

namespace hca::family {

inline constexpr Family kPortRoceGidIndex{
    "rdma_port_roce_gid_index", Type::kGauge, "device port family",
    "Index of the port's first RoCE v2 GID of this address family that is not link-local."};
inline constexpr Family kPortMtu{
    "rdma_port_mtu_bytes", Type::kGauge, "device port",
    "The largest RDMA payload that the MTU of the port's interface allows."};
inline constexpr Family kPlaneUp{
    "rdma_plane_up", Type::kGauge, "device plane",
    "1 if the plane is ACTIVE, else 0. The device is the adapter that has it."};
inline constexpr Family kPlaneReceiveBytes{
    "rdma_plane_receive_bytes_total", Type::kCounter, "device plane",
    "Bytes received on the plane. The port's own counter includes them."};
inline constexpr Family kPlaneTransmitBytes{
    "rdma_plane_transmit_bytes_total", Type::kCounter, "device plane",
    "Bytes sent on the plane. The port's own counter includes them."};
inline constexpr Family kPortInfo{
    "rdma_port_info", Type::kInfo, "device port link_layer protocol netdev port_guid",
    "The port's identity. The protocol is ib, opa, roce, iwarp, efa or usnic."};
inline constexpr Family kPortUp{"rdma_port_up", Type::kGauge, "device port",
                                "1 if the port is ACTIVE, else 0.", Profile::kMinimal};
inline constexpr Family kPortState{
    "rdma_port_state", Type::kGauge, "device port",
    "Logical state: 1 down, 2 init, 3 armed, 4 active, 5 active deferred."};
inline constexpr Family kPortPhysicalState{
    "rdma_port_physical_state", Type::kGauge, "device port",
    "Physical state: 1 sleep, 2 polling, 3 disabled, 4 training, "
    "5 link up, 6 error recovery, 7 test; on Omni-Path 9 offline."};
inline constexpr Family kPortRate{"rdma_port_rate_bytes_per_second", Type::kGauge, "device port",
                                  "Link rate in each direction, while the physical link is up.",
                                  Profile::kMinimal};
inline constexpr Family kPortWidth{"rdma_port_width_lanes", Type::kGauge, "device port",
                                   "Lanes in use, while the physical link is up.",
                                   Profile::kMinimal};
inline constexpr Family kPortLid{"rdma_port_lid", Type::kGauge, "device port",
                                 "The port's local identifier, on InfiniBand and Omni-Path."};
inline constexpr Family kPortSmLid{"rdma_port_sm_lid", Type::kGauge, "device port",
                                   "The subnet manager's local identifier."};
inline constexpr Family kPortRepresentor{
    "rdma_port_representor", Type::kGauge, "device port",
    "1, present on a switchdev port that stands for a virtual function and has no wire.",
    Profile::kMinimal};
inline constexpr Family kPortLastDown{
    "rdma_port_last_down_timestamp_seconds", Type::kGauge, "device port",
    "When the history last saw the link go down. Absent if it never has.", Profile::kMinimal};
inline constexpr Family kPortInterfaceUp{"__port_interface_up", Type::kGauge, "device port",
                                         "1 if the port's network interface is up."};

}  // namespace hca::family
