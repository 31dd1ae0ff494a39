#pragma once

#include "model/family.h"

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

}  // namespace hca::family
