#pragma once

#include "model/families/family.h"

namespace hca::family {

inline constexpr Family kDeviceResources{
    "rdma_device_resources", Type::kGauge, "device type",
    "Verbs objects that exist now: ctx, pd, cq, qp, mr, srq and cm_id.", Profile::kMinimal};
inline constexpr Family kDeviceResourceLimit{
    "rdma_device_resource_limit", Type::kGauge, "device type",
    "The most verbs objects of a type that the device allows.", Profile::kMinimal};
inline constexpr Family kWorkloadResources{
    "rdma_workload_resources", Type::kGauge, "device kind workload type",
    "Verbs objects that a job, pod, unit or process holds.", Profile::kMinimal};
inline constexpr Family kWorkloadRegisteredBytes{
    "rdma_workload_registered_bytes", Type::kGauge, "device kind workload",
    "Total length of a workload's memory regions. They may overlap, and need not be pinned."};

// The shares of a port's counters, which add up to the port's own increase.
inline constexpr std::string_view kOfShare = "device port kind workload";
inline constexpr Family kWorkloadReceiveBytes{
    "rdma_workload_receive_bytes_total", Type::kCounter, kOfShare,
    "Bytes that the port received while this was its only user. The rest has the kind shared, none "
    "or unknown."};
inline constexpr Family kWorkloadTransmitBytes{"rdma_workload_transmit_bytes_total", Type::kCounter,
                                               kOfShare, "The same for bytes sent.",
                                               Profile::kMinimal};
inline constexpr Family kWorkloadReceivePackets{"rdma_workload_receive_packets_total",
                                                Type::kCounter, kOfShare,
                                                "The same for packets received."};
inline constexpr Family kWorkloadTransmitPackets{
    "rdma_workload_transmit_packets_total", Type::kCounter, kOfShare, "The same for packets sent."};
inline constexpr Family kWorkloadEvents{
    "rdma_workload_events_total", Type::kCounter, "device port kind workload event",
    "The same for each error and retry counter that has moved, by its name in `events`.",
    Profile::kMinimal};

}  // namespace hca::family
