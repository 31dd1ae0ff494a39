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

inline constexpr TextSetting kFailOn{"check.fail-on", "critical",
                                     "The least serious finding that makes `check` exit with 1",
                                     "critical warning"};
inline constexpr ListSetting kIgnore{
    "check.ignore", "",
    "Findings to leave out everywhere: CHECK, CHECK:DEVICE or CHECK:DEVICE/PORT", check_ignored};
inline constexpr CountSetting kBootLinkLosses{
    "check.link-losses-at-boot", "5",
    "Link losses, and recoveries, that a boot may cause on top of the daily allowance"};
inline constexpr CountSetting kLinkLosses{"check.link-losses-per-day", "2",
                                          "Link losses allowed for each day of uptime"};
inline constexpr CountSetting kLinkRecoveries{"check.link-recoveries-per-day", "10",
                                              "Link recoveries allowed for each day of uptime"};
inline constexpr CountSetting kSymbolErrors{
    "check.symbol-errors-per-hour", "120",
    "Symbol errors, or FEC failures, allowed for each hour of uptime that has begun"};
inline constexpr CountSetting kReceiveErrors{
    "check.receive-errors-per-hour", "10",
    "Damaged packets allowed for each hour of uptime that has begun"};
inline constexpr CountSetting kResourcePercent{
    "check.resources-percent", "90", "The share of a limit on verbs objects that counts as near it",
    check_percent};

inline constexpr PatternSetting kExpectDevices{
    "expect.devices", "",
    "The devices to expect this of, if not all physical ones and a guest's virtual functions",
    check_devices};
inline constexpr CountSetting kExpectPorts{"expect.ports", "0",
                                           "Expect at least this many active ports"};
inline constexpr TextSetting kExpectRate{
    "expect.rate", "", "Expect at least this rate of each active port, such as 400Gb/s",
    check_rate};
inline constexpr ListSetting kExpectFirmware{
    "expect.firmware", "", "Expect one of these firmware versions", check_firmware};
inline constexpr TextSetting kExpectPcieWidth{
    "expect.pcie-width", "", "Expect at least this many PCIe lanes", check_pcie_width};
inline constexpr TextSetting kExpectMtu{
    "expect.mtu", "", "Expect this RDMA MTU of each active port, in bytes", check_mtu};
inline constexpr TextSetting kExpectGidIndex{
    "expect.gid-index", "", "Expect each active RoCE port's RoCE v2 IPv4 GID at this index",
    check_gid_index};
inline constexpr SwitchSetting kExpectInterfaceUp{
    "expect.interface-up", "false", "Expect each active port's network interface to be up"};

inline constexpr auto kOfFindings = std::to_array<const Setting*>(
    {&kFailOn, &kIgnore, &kBootLinkLosses, &kLinkLosses, &kLinkRecoveries, &kSymbolErrors,
     &kReceiveErrors, &kResourcePercent, &kExpectDevices, &kExpectPorts, &kExpectRate,
     &kExpectFirmware, &kExpectPcieWidth, &kExpectMtu, &kExpectGidIndex, &kExpectInterfaceUp});

}  // namespace hca::setting
