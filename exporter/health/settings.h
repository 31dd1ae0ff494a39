#pragma once

#include <array>

#include "base/settings.h"

// What counts as a finding. docs/findings.md says where each default comes from.
namespace hca::setting {

Result<void> check_ignored(std::string_view text);
Result<void> check_percent(std::string_view text);
Result<void> check_devices(std::string_view text);
Result<void> check_firmware(std::string_view text);
Result<void> check_rate(std::string_view text);
Result<void> check_pcie_width(std::string_view text);
Result<void> check_mtu(std::string_view text);
Result<void> check_gid_index(std::string_view text);

inline constexpr Setting kFailOn{"check.fail-on", SettingKind::kText, "critical",
                                 "The least serious finding that makes `check` exit with 1",
                                 "critical warning"};
inline constexpr Setting kIgnore{
    .name = "check.ignore",
    .kind = SettingKind::kList,
    .fallback = "",
    .help = "Findings to leave out everywhere: CHECK, CHECK:DEVICE or CHECK:DEVICE/PORT",
    .check = check_ignored};
inline constexpr Setting kBootLinkLosses{
    "check.link-losses-at-boot", SettingKind::kCount, "5",
    "Link losses, and recoveries, that a boot may cause on top of the daily allowance"};
inline constexpr Setting kLinkLosses{"check.link-losses-per-day", SettingKind::kCount, "2",
                                     "Link losses allowed for each day of uptime"};
inline constexpr Setting kLinkRecoveries{"check.link-recoveries-per-day", SettingKind::kCount, "10",
                                         "Link recoveries allowed for each day of uptime"};
inline constexpr Setting kSymbolErrors{
    "check.symbol-errors-per-hour", SettingKind::kCount, "120",
    "Symbol errors, or FEC failures, allowed for each hour of uptime that has begun"};
inline constexpr Setting kReceiveErrors{
    "check.receive-errors-per-hour", SettingKind::kCount, "10",
    "Damaged packets allowed for each hour of uptime that has begun"};
inline constexpr Setting kResourcePercent{
    .name = "check.resources-percent",
    .kind = SettingKind::kCount,
    .fallback = "90",
    .help = "The share of a limit on verbs objects that counts as near it",
    .check = check_percent};

inline constexpr Setting kExpectDevices{
    .name = "expect.devices",
    .kind = SettingKind::kPattern,
    .fallback = "",
    .help =
        "The devices to expect this of, if not all physical ones and a guest's virtual functions",
    .check = check_devices};
inline constexpr Setting kExpectPorts{"expect.ports", SettingKind::kCount, "0",
                                      "Expect at least this many active ports"};
inline constexpr Setting kExpectRate{
    .name = "expect.rate",
    .kind = SettingKind::kText,
    .fallback = "",
    .help = "Expect at least this rate of each active port, such as 400Gb/s",
    .check = check_rate};
inline constexpr Setting kExpectFirmware{.name = "expect.firmware",
                                         .kind = SettingKind::kList,
                                         .fallback = "",
                                         .help = "Expect one of these firmware versions",
                                         .check = check_firmware};
inline constexpr Setting kExpectPcieWidth{.name = "expect.pcie-width",
                                          .kind = SettingKind::kText,
                                          .fallback = "",
                                          .help = "Expect at least this many PCIe lanes",
                                          .check = check_pcie_width};
inline constexpr Setting kExpectMtu{.name = "expect.mtu",
                                    .kind = SettingKind::kText,
                                    .fallback = "",
                                    .help = "Expect this RDMA MTU of each active port, in bytes",
                                    .check = check_mtu};
inline constexpr Setting kExpectGidIndex{
    .name = "expect.gid-index",
    .kind = SettingKind::kText,
    .fallback = "",
    .help = "Expect each active RoCE port's RoCE v2 IPv4 GID at this index",
    .check = check_gid_index};
inline constexpr Setting kExpectInterfaceUp{"expect.interface-up", SettingKind::kSwitch, "false",
                                            "Expect each active port's network interface to be up"};

inline constexpr std::array kOfFindings{
    &kFailOn,          &kIgnore,       &kBootLinkLosses, &kLinkLosses,
    &kLinkRecoveries,  &kSymbolErrors, &kReceiveErrors,  &kResourcePercent,
    &kExpectDevices,   &kExpectPorts,  &kExpectRate,     &kExpectFirmware,
    &kExpectPcieWidth, &kExpectMtu,    &kExpectGidIndex, &kExpectInterfaceUp};

}  // namespace hca::setting
