#pragma once

#include <array>

#include "base/settings.h"
#include "collectors/core/profile.h"

// The daemon's own settings. Collectors declare theirs beside their code.
namespace hca::setting {

Result<void> check_addresses(std::string_view text);
Result<void> check_telemetry_path(std::string_view text);
Result<void> check_above_zero(std::string_view text);

inline constexpr Setting kListenAddress{
    .name = "web.listen-address",
    .kind = SettingKind::kList,
    .fallback = ":9791",
    .help = "Where to serve metrics and the status page; give it again for more addresses",
    .check = check_addresses};
inline constexpr Setting kTelemetryPath{.name = "web.telemetry-path",
                                        .kind = SettingKind::kText,
                                        .fallback = "/metrics",
                                        .help = "The path of the metrics page",
                                        .check = check_telemetry_path};
inline constexpr Setting kWebConfigFile{
    "web.config.file", SettingKind::kPath, "",
    "TLS, client certificates and basic auth, in exporter-toolkit's format"};
inline constexpr Setting kSysfs{"path.sysfs", SettingKind::kPath, "/sys", "Where sysfs is mounted"};
inline constexpr Setting kDebugfs{"path.debugfs", SettingKind::kPath, "",
                                  "Where debugfs is mounted, if not in its usual place in sysfs"};
inline constexpr Setting kProcfs{"path.procfs", SettingKind::kPath, "/proc",
                                 "Where procfs is mounted"};
inline constexpr Setting kState{
    "path.state", SettingKind::kPath, "",
    "The fault journal's directory, if not $STATE_DIRECTORY or else /var/lib/hca-exporter"};
inline constexpr Setting kDeviceInclude{"device.include", SettingKind::kPattern, "",
                                        "Read only the devices whose name matches"};
inline constexpr Setting kDeviceExclude{"device.exclude", SettingKind::kPattern, "",
                                        "Open nothing under the devices whose name matches"};
inline constexpr Setting kMetricExclude{"metric.exclude", SettingKind::kPattern, "",
                                        "Leave out the metrics whose name matches"};
inline constexpr Setting kScrapeTimeout{
    .name = "scrape.timeout",
    .kind = SettingKind::kDuration,
    .fallback = "5s",
    .help = "Reply with what is ready after this long, or sooner if Prometheus needs it",
    .check = check_above_zero};
inline constexpr Setting kScrapeMaxAge{
    "scrape.max-age", SettingKind::kDuration, "2m",
    "How old a read may be and still answer for a slow one that is under way; 0s for never"};
inline constexpr Setting kScrapeMinInterval{"scrape.min-interval", SettingKind::kDuration, "100ms",
                                            "Scrapes closer together than this share their reads"};
inline constexpr Setting kMaxOpenFiles{
    "scrape.max-open-files", SettingKind::kCount, "8192",
    "How many sysfs files to keep open; each saves CPU and pins a page of kernel memory"};
inline constexpr Setting kLogLevel{
    "log.level", SettingKind::kText, "info",
    "The least serious events to log; debug adds a line for each request", "debug info warn error"};
inline constexpr Setting kLogFormat{"log.format", SettingKind::kText, "logfmt",
                                    "The format of log lines", "logfmt json"};
inline constexpr Setting kAdminTokenFile{
    "admin.token-file", SettingKind::kPath, "",
    "The file that holds the bearer token; without it there is no admin listener"};
inline constexpr Setting kAdminListenAddress{
    "admin.listen-address", SettingKind::kAddress, "127.0.0.1:9792",
    "Where to serve the admin API; anything but loopback needs TLS"};
inline constexpr Setting kAdminAllow{"admin.allow", SettingKind::kList, "",
                                     "What the admin API may do", "reset fault"};
inline constexpr Setting kMaxFaultDuration{.name = "admin.max-fault-duration",
                                           .kind = SettingKind::kDuration,
                                           .fallback = "10m",
                                           .help = "The longest that a fault may be armed for",
                                           .check = check_above_zero};

inline constexpr std::array kAll{&kListenAddress,
                                 &kTelemetryPath,
                                 &kWebConfigFile,
                                 &kSysfs,
                                 &kDebugfs,
                                 &kProcfs,
                                 &kState,
                                 &kDeviceInclude,
                                 &kDeviceExclude,
                                 &kMetricExclude,
                                 &kMetricProfile,
                                 &kScrapeTimeout,
                                 &kScrapeMaxAge,
                                 &kScrapeMinInterval,
                                 &kMaxOpenFiles,
                                 &kLogLevel,
                                 &kLogFormat,
                                 &kAdminTokenFile,
                                 &kAdminListenAddress,
                                 &kAdminAllow,
                                 &kMaxFaultDuration};

// kState with its defaults applied.
std::string state_directory(const Settings& settings);

}  // namespace hca::setting
