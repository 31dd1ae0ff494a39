#pragma once

#include "model/families/family.h"
#include "model/families/port.h"

namespace hca::family {

inline constexpr Family kAdminRequests{"hca_exporter_admin_requests_total", Type::kCounter,
                                       "action result",
                                       "Requests to the admin listener, refused ones included."};
inline constexpr Family kFaultExpiryTimestamp{
    "hca_exporter_fault_expiry_timestamp_seconds", Type::kGauge, "device",
    "When the lease on a fault ends. Present until the device is disarmed.", Profile::kMinimal};
inline constexpr Family kFaultRemaining{
    "hca_exporter_fault_remaining_seconds", Type::kGauge, "device",
    "Time left of the lease on a fault, whatever the host's clock says. Negative once overdue.",
    Profile::kMinimal};
inline constexpr Family kFaultDrops{
    "hca_exporter_fault_drops_total", Type::kCounter, "device",
    "Packets dropped by faults that this exporter armed. Present from 0 where faults are allowed.",
    Profile::kMinimal};
inline constexpr Family kFaultDisarmFailures{
    "hca_exporter_fault_disarm_failures_total", Type::kCounter, "device",
    "Attempts to disarm a fault that failed. Another follows in a second, or in ten minutes under "
    "lockdown.",
    Profile::kMinimal};
inline constexpr Family kResetTimestamp{
    "hca_exporter_reset_timestamp_seconds", Type::kGauge, "device port target",
    "When counters were last reset through the admin API. Only port resets have a port.",
    Profile::kMinimal};
inline constexpr Family kCollectorSuccess{
    "hca_exporter_collector_success", Type::kGauge, "collector device",
    "0 if the collector timed out or its source as a whole failed. Absent where there is no such "
    "source.",
    Profile::kMinimal};
inline constexpr Family kCollectorUnavailable{
    "hca_exporter_collector_unavailable", Type::kGauge, "collector device reason",
    "1, in place of success, where debugfs is not_mounted, not_permitted or locked_down."};
inline constexpr Family kCollectorAge{"hca_exporter_collector_age_seconds", Type::kGauge,
                                      "collector device",
                                      "Present while a read is slow and the last finished one "
                                      "answers for it: how long ago that began.",
                                      Profile::kMinimal};
inline constexpr Family kReadErrors{"hca_exporter_read_errors_total", Type::kCounter,
                                    "collector device reason",
                                    "Reads of single files that failed or did not parse."};
inline constexpr Family kFinding{
    "rdma_finding", Type::kGauge, "check severity device port cause",
    "1 while a finding stands. The cause of link_errors is "
    "symbol_errors, fec_failures or receive_errors. That of lanes_lost "
    "is one_lane if the link has one and was never seen wider, and that of bond_member_down is "
    "never_up for a member that was never seen up.",
    Profile::kMinimal};
inline constexpr Family kHistoryAge{
    "hca_exporter_history_age_seconds", Type::kGauge, "",
    "How long this host has been remembered. Absent without history.", Profile::kMinimal};
inline constexpr Family kFindings{"rdma_findings", Type::kGauge, "severity",
                                  "How many findings stand: warning or critical.",
                                  Profile::kMinimal};
inline constexpr Family kCollectorDuration{
    "hca_exporter_collector_duration_seconds", Type::kGauge, "collector",
    "How long the collector's last read took on its slowest device."};
inline constexpr Family kStuckReads{
    "hca_exporter_stuck_reads", Type::kGauge, "",
    "Reads with a call into the kernel that has lasted scrape.timeout.", Profile::kMinimal};
inline constexpr Family kLogLinesDropped{
    "hca_exporter_log_lines_dropped_total", Type::kCounter, "",
    "Log lines lost because standard error was blocked, closed or full."};
inline constexpr Family kBuildInfo{"hca_exporter_build_info", Type::kInfo, "version",
                                   "The exporter's version.", Profile::kMinimal};
inline constexpr Family kHttpRequests{"hca_exporter_http_requests_total", Type::kCounter, "code",
                                      "Requests to the scrape listener, by status code."};

inline constexpr std::array kOfFindings{&kFinding, &kFindings, &kHistoryAge, &kPortLastDown};
inline constexpr std::array kOfAdmin{&kAdminRequests, &kFaultExpiryTimestamp, &kFaultRemaining,
                                     &kFaultDrops,    &kFaultDisarmFailures,  &kResetTimestamp};

}  // namespace hca::family
