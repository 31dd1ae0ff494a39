#include "collectors/counters/port_counter_table.h"

#include <array>

#include "model/families/port_counters.h"

namespace hca {
namespace {

constexpr auto kPortCounters = std::to_array<PortCounter>({
    {.family = family::kPortReceiveBytes,
     .file = "port_rcv_data",
     .bits = 32,
     .wide_file = "port_rcv_data_64",
     .in_words = true},
    {.family = family::kPortTransmitBytes,
     .file = "port_xmit_data",
     .bits = 32,
     .wide_file = "port_xmit_data_64",
     .in_words = true},
    {.family = family::kPortReceivePackets,
     .file = "port_rcv_packets",
     .bits = 32,
     .wide_file = "port_rcv_packets_64"},
    {.family = family::kPortTransmitPackets,
     .file = "port_xmit_packets",
     .bits = 32,
     .wide_file = "port_xmit_packets_64"},

    {family::kPortUnicastReceivePackets, "unicast_rcv_packets", 64, "port_unicast_rcv_packets"},
    {family::kPortUnicastTransmitPackets, "unicast_xmit_packets", 64, "port_unicast_xmit_packets"},
    {family::kPortMulticastReceivePackets, "multicast_rcv_packets", 64,
     "port_multicast_rcv_packets"},
    {family::kPortMulticastTransmitPackets, "multicast_xmit_packets", 64,
     "port_multicast_xmit_packets"},

    {family::kPortSymbolErrors, "symbol_error", 16},
    {family::kPortLinkDowned, "link_downed", 8},
    {family::kPortLinkErrorRecoveries, "link_error_recovery", 8},
    {family::kPortReceiveErrors, "port_rcv_errors", 16},
    {family::kPortReceiveRemotePhysicalErrors, "port_rcv_remote_physical_errors", 16},
    {family::kPortReceiveSwitchRelayErrors, "port_rcv_switch_relay_errors", 16},
    {family::kPortReceiveConstraintErrors, "port_rcv_constraint_errors", 8},
    {family::kPortTransmitConstraintErrors, "port_xmit_constraint_errors", 8},
    {family::kPortTransmitDiscards, "port_xmit_discards", 16},
    {family::kPortReceiveDiscards, "port_rcv_discards"},
    {family::kPortTransmitErrors},
    {family::kPortLocalLinkIntegrityErrors, "local_link_integrity_errors", 4},
    {family::kPortExcessiveBufferOverrunErrors, "excessive_buffer_overrun_errors", 4},
    {family::kPortVl15Dropped, "VL15_dropped", 16},
    {family::kPortTransmitWaitTicks, "port_xmit_wait", 32},

    {family::kPortCnpSent},
    {family::kPortCnpReceived},
    {family::kPortEcnMarkedPackets},
    {family::kPortAckTimeouts},
    {family::kPortSequenceNaks},
    {family::kPortOutOfSequence},
    {family::kPortDuplicateRequests},
    {family::kPortRnrNaks},
    {family::kPortOutOfBuffer},
    {family::kPortRetriesExceeded},
});

}  // namespace

std::span<const PortCounter> port_counters() { return kPortCounters; }

}  // namespace hca
