#pragma once

#include "collectors/core/driver.h"
#include "collectors/kernel/ethtool.h"
#include "model/families/ethernet.h"
#include "model/families/port_counters.h"

namespace hca::irdma {

inline const Driver kDriver{
    .name = "irdma",
    .bus_drivers = "ice i40e idpf iavf",
    .device_names = "irdma* i40iw*",
    .modules = "irdma",
    .pci_ids = "8086:159[1239ab] 8086:12d? 8086:145[2c] 8086:37c[ef] 8086:37d[0-3]",
    .virtual_ids = "145c 1889 37cd",
    .port_counters = HasCounters::kAlways,
    .common_names = {{&family::kPortReceiveBytes, "ip4InOctets + ip6InOctets"},
                     {&family::kPortTransmitBytes, "ip4OutOctets + ip6OutOctets"},
                     {&family::kPortReceivePackets, "ip4InPkts + ip6InPkts"},
                     {&family::kPortTransmitPackets, "ip4OutPkts + ip6OutPkts"},
                     {&family::kPortMulticastReceivePackets, "ip4InMcastPkts + ip6InMcastPkts"},
                     {&family::kPortMulticastTransmitPackets, "ip4OutMcastPkts + ip6OutMcastPkts"},
                     {&family::kPortReceiveErrors, "CRC errors"},
                     {&family::kPortReceiveDiscards, "ip4InDiscards + ip6InDiscards"},
                     {&family::kPortCnpSent, "cnpSent"},
                     {&family::kPortCnpReceived, "cnpHandled + cnpIgnored | cnpHandled"},
                     {&family::kPortEcnMarkedPackets, "RxECNMrkd"},
                     {&family::kPortAckTimeouts, "RTO"},
                     {&family::kPortSequenceNaks, "Nak Sequence Error"},
                     {&family::kPortOutOfSequence, "Rcvd Out of order packets"},
                     {&family::kPortRnrNaks, "RNR received"},
                     {&family::kPortOutOfBuffer, "RNR sent"}},
    // Other drivers count the frames that end a pause together with those that start one.
    .statistics = {{"<d>_priority_<p>_xoff.nic", &family::kEthernetPauseFrames},
                   {"<d>_priority_<p>_xon.nic", &family::kEthernetPauseFrames},
                   {"link_xoff_<d>.nic", &family::kEthernetPauseFrames},
                   {"link_xon_<d>.nic", &family::kEthernetPauseFrames},
                   {"rx_dropped.nic", &family::kEthernetDiscards, 0, "receive"},
                   {"tx_dropped_link_down.nic", &family::kEthernetDiscards, 0, "transmit"},
                   {"rx_crc_errors.nic", &family::kEthernetCrcErrors}},
    .header_bytes = 0,
    // It reads modules in blocks of 8 bytes, however few were asked for.
    .can_read_module_start = ethtool_module_is_sfp};

}  // namespace hca::irdma
