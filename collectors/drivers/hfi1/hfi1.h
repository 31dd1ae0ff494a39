#pragma once

#include "collectors/core/collector.h"
#include "collectors/core/driver.h"
#include "collectors/drivers/hfi1/text_formats.h"
#include "model/families/port_counters.h"

namespace hca::hfi1 {

// The driver's top directory in debugfs, and a target for each directory in it.
inline constexpr std::string_view kRoot = "hfi1";
std::vector<Target> debug_targets(const Survey& survey);

Result<void> check_device_map(std::string_view text);

inline constexpr PairsSetting kDeviceMap{
    "hfi1.device-map", "",
    "Which RDMA device each hfi1 debugfs directory belongs to, as in hfi1_0=opap59s0. Needed "
    "only where two or more adapters were renamed",
    check_device_map};

Collector counters_collector();
Collector opcodes_collector();
Collector contexts_collector();
Collector driver_collector();
Collector cable_collector();
Collector fault_collector();
Collector qps_collector();
Collector sdma_collector();
FaultControl fault_control();

// Omni-Path counts 8-byte flits. RcSeqNak, despite its name, is the responder's count.
inline const Driver kDriver{
    .name = "hfi1",
    .bus_drivers = "hfi1",
    .device_names = "hfi1_*",
    .modules = "hfi1",
    .pci_ids = "8086:24f[01]",
    .protocol = "opa",
    .cards_share_system_guid = true,
    .has_standard_counters = true,
    .word_bytes = 8,
    .false_files = "symbol_error VL15_dropped port_xmit_wait *_switch_relay_errors unicast_*",
    .port_counters = HasCounters::kAlways,
    .own_counters = "",
    .common_names = {{&family::kPortAckTimeouts, "RcTimeOut"},
                     {&family::kPortSequenceNaks, "SeqNak"},
                     {&family::kPortOutOfSequence, "RcSeqNak"},
                     {&family::kPortDuplicateRequests, "RcDupRew"},
                     {&family::kPortRnrNaks, "RnrNak"}},
    .temperature_file = "tempsense",
    .parse_temperature = parse_tempsense,
    .collectors = {counters_collector, opcodes_collector, contexts_collector, driver_collector,
                   cable_collector, fault_collector, qps_collector, sdma_collector},
    .faults = {fault_control}};

}  // namespace hca::hfi1
