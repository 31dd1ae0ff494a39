#pragma once

#include "collectors/core/collector.h"
#include "collectors/core/driver.h"
#include "model/families/ethernet.h"
#include "model/families/port_counters.h"

namespace hca::hns {

struct Stat {
  std::string name;
  uint64_t value;

  bool operator==(const Stat&) const = default;
};

// A line of sw_stat: "ceqe                 --- 18233412".
Result<Stat> parse_stat_line(std::string_view line);

// A target for each debugfs directory, as DebugMatching::finish describes.
std::vector<Target> targets(const Survey& survey);

Collector stats_collector();

// Its pause times are left out: the driver does not say what unit they have.
inline const Driver kDriver{
    .name = "hns",
    .bus_drivers = "hns3 hns_roce hns_roce_hw_v2",
    .device_names = "hns_*",
    .modules = "hns3 hns_roce_hw_v2",
    .pci_ids = "19e5:a22[2-68f]",
    .virtual_ids = "a22[ef]",
    .fails_as_zero = true,
    .common_names = {{&family::kPortReceivePackets, "rx_pkt"},
                     {&family::kPortTransmitPackets, "tx_pkt"},
                     {&family::kPortReceiveErrors, "rx_err_pkt"},
                     {&family::kPortTransmitErrors, "tx_err_pkt"},
                     {&family::kPortCnpSent, "tx_cnp_pkt"},
                     {&family::kPortCnpReceived, "rx_cnp_pkt"}},
    .statistics = {{"mac_<d>_pfc_pri<p>_pkt_num", &family::kEthernetPauseFrames},
                   {"mac_<d>_mac_pause_num", &family::kEthernetPauseFrames},
                   {"mac_rx_fcs_err_pkt_num", &family::kEthernetCrcErrors}},
    .collectors = {stats_collector}};

}  // namespace hca::hns
