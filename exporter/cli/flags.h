#pragma once

#include "base/numbers.h"
#include "base/settings.h"
#include "exporter/config/validators.h"
#include "model/pkey.h"

// Flags that only some commands take, and that the settings file does not have.
namespace hca::flag {

inline constexpr PathSetting kConfigFile{
    "config.file", "",
    "A YAML file of settings, if not /etc/hca-exporter/hca-exporter.yml; empty for none"};
inline constexpr TextSetting kFormat{"format", "text", "The format of the report", "text json"};

inline bool wants_json(const Settings& settings) { return settings.text(kFormat) == "json"; }

inline constexpr PathSetting kReplay{"replay", "", "Read this recording instead of the host"};
inline constexpr DurationSetting kInterval{
    "interval", "1s", "How often to read the counters, at least 100ms", lasts_at_least<100>};

inline constexpr SwitchSetting kUnfit{"unfit", "false", "List only the unfit hosts, for Slurm"};
inline constexpr TextSetting kSince{
    "since", "", "From when: 2h, 03:00 or RFC 3339, if not a day before the end"};
inline constexpr TextSetting kUntil{"until", "", "Until when, if not now"};
inline constexpr TextSetting kJob{
    "job", "", "Only what happened to the ports of this job or pod while it ran"};
inline constexpr CountSetting kTopCount{"count", "0",
                                        "Print this many tables and end; 0 goes on until stopped"};
inline constexpr PathSetting kMeasureOutput{
    "output", "",
    "Keep the report in this file, or - for standard output, and not on standard error"};
inline constexpr PathSetting kRecordOutput{"output", "",
                                           "The file to write, or - for standard output"};
inline constexpr SwitchSetting kRedact{
    "redact", "false",
    "Replace host names, GUIDs, addresses, serial numbers, and job, pod and process names"};

template <uint64_t kMost>
Result<void> check_at_most(std::string_view text) {
  if (text.empty() || parse_number(text).value_or(UINT64_MAX) <= kMost) return {};
  return failure("expected a number from 0 to " + std::to_string(kMost));
}

// Those of `probe`.
inline constexpr SwitchSetting kBandwidth{
    "bandwidth", "false",
    "Also time writes, one pair of ports at a time; refused while a job holds an adapter"};
inline constexpr TextSetting kGidIndex{"gid-index", "", "Send from and to the GIDs at this index",
                                       check_at_most<UINT8_MAX>};
inline constexpr TextSetting kPkey{
    "pkey", "", "Send in this partition, such as 0x8001, if not in a port's first as a full member",
    empty_or<parse_pkey>};
inline constexpr TextSetting kServiceLevel{
    "service-level", "0", "Send with this service level, as NCCL_IB_SL", check_at_most<15>};
inline constexpr TextSetting kTrafficClass{
    "traffic-class", "0", "Send with this traffic class, as NCCL_IB_TC: four times the DSCP",
    check_at_most<UINT8_MAX>};
inline constexpr DurationSetting kTimeout{
    "timeout", "20s", "End within this long; with --bandwidth the default is 3m",
    lasts_at_least<1000>};

}  // namespace hca::flag
