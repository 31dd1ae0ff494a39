#pragma once

#include <array>

#include "collectors/core/family.h"

namespace hca {

inline constexpr Family kAdminRequests{"hca_exporter_admin_requests_total", Type::kCounter,
                                       "action result",
                                       "Requests to the admin listener, refused ones included."};
inline constexpr Family kFaultExpiry{
    "hca_exporter_fault_expiry_timestamp_seconds", Type::kGauge, "device",
    "When the lease on a fault ends. Present until the device is disarmed."};
inline constexpr Family kFaultRemaining{
    "hca_exporter_fault_remaining_seconds", Type::kGauge, "device",
    "Time left of the lease on a fault, whatever the host's clock says. Negative once overdue."};
inline constexpr Family kFaultDrops{
    "hca_exporter_fault_drops_total", Type::kCounter, "device",
    "Packets dropped by faults that this exporter armed. Present from 0 where faults are allowed."};
inline constexpr Family kFaultDisarmFailures{
    "hca_exporter_fault_disarm_failures_total", Type::kCounter, "device",
    "Attempts to disarm a fault that failed. Another follows in a second, or in ten minutes under "
    "lockdown."};
inline constexpr Family kResetTimestamp{
    "hca_exporter_reset_timestamp_seconds", Type::kGauge, "device port target",
    "When counters were last reset through the admin API. Only port resets have a port."};

inline constexpr std::array kAdminFamilies{&kAdminRequests,       &kFaultExpiry,
                                           &kFaultRemaining,      &kFaultDrops,
                                           &kFaultDisarmFailures, &kResetTimestamp};

}  // namespace hca
