#include "collectors/rdma/ethernet_counters.h"

#include <array>
#include <utility>

namespace hca::ethernet {
namespace {

constexpr double kMicroseconds = 1e6;
constexpr int kPriorities = 8;

// In a name, <d> stands for rx and tx, and <p> for the priorities 0 to 7.
struct Row {
  std::string_view driver;
  std::string_view name;
  const Family* family;
  double units_per_second = 0;
  std::string_view direction{};  // where the name has no <d>
};

constexpr auto kRows = std::to_array<Row>({
    {"mlx5_core", "<d>_prio<p>_pause", &kPauseFrames},
    {"mlx5_core", "<d>_global_pause", &kPauseFrames},
    {"mlx5_core", "<d>_prio<p>_pause_duration", &kPauseSeconds, kMicroseconds},
    {"mlx5_core", "<d>_global_pause_duration", &kPauseSeconds, kMicroseconds},
    // A storm that goes on to become an error event has been a warning first.
    {"mlx5_core", "tx_pause_storm_warning_events", &kPauseStorms},
    {"mlx5_core", "<d>_discards_phy", &kDiscards},
    {"mlx5_core", "rx_crc_errors_phy", &kCrcErrors},
    {"mlx5_core", "rx_corrected_bits_phy", &kFecCorrections},
    {"mlx5_core", "rx_pcs_symbol_err_phy", &kFecFailures},
    {"mlx5_core", "outbound_pci_stalled_rd_events", &kPcieStalls, 0, "read"},
    {"mlx5_core", "outbound_pci_stalled_wr_events", &kPcieStalls, 0, "write"},

    {"bnxt_en", "<d>_pfc_ena_frames_pri<p>", &kPauseFrames},
    {"bnxt_en", "<d>_pause_frames", &kPauseFrames},
    {"bnxt_en", "pfc_pri<p>_<d>_duration_us", &kPauseSeconds, kMicroseconds},
    {"bnxt_en", "<d>_stat_discard", &kDiscards},
    {"bnxt_en", "rx_fcs_err_frames", &kCrcErrors},
    {"bnxt_en", "rx_fec_corrected_blocks", &kFecCorrections},
    {"bnxt_en", "rx_fec_uncorrectable_blocks", &kFecFailures},

    // The others count frames that end a pause together with those that start one.
    {"ice", "<d>_priority_<p>_xoff.nic", &kPauseFrames},
    {"ice", "<d>_priority_<p>_xon.nic", &kPauseFrames},
    {"ice", "link_xoff_<d>.nic", &kPauseFrames},
    {"ice", "link_xon_<d>.nic", &kPauseFrames},
    {"ice", "rx_dropped.nic", &kDiscards, 0, "receive"},
    {"ice", "tx_dropped_link_down.nic", &kDiscards, 0, "transmit"},
    {"ice", "rx_crc_errors.nic", &kCrcErrors},

    // Its pause times are left out: the driver does not say what unit they have.
    {"hns3", "mac_<d>_pfc_pri<p>_pkt_num", &kPauseFrames},
    {"hns3", "mac_<d>_mac_pause_num", &kPauseFrames},
    {"hns3", "mac_rx_fcs_err_pkt_num", &kCrcErrors},
});

void expand(std::string name, Series series, CounterNames& names) {
  const auto with = [&](size_t at, const std::string& text) {
    return std::string(name).replace(at, 3, text);
  };
  if (const size_t d = name.find("<d>"); d != std::string::npos) {
    for (const auto& [word, direction] : {std::pair("rx", "receive"), {"tx", "transmit"}}) {
      series.direction = direction;
      expand(with(d, word), series, names);
    }
  } else if (const size_t p = name.find("<p>"); p != std::string::npos) {
    for (int priority = 0; priority < kPriorities; ++priority) {
      series.priority = std::to_string(priority);
      expand(with(p, series.priority), series, names);
    }
  } else {
    names.emplace(std::move(name), std::move(series));
  }
}

}  // namespace

CounterNames counter_names(std::string_view driver) {
  CounterNames names;
  for (const Row& row : kRows) {
    if (row.driver != driver) continue;
    const char* priority = row.family->labels.ends_with("priority") ? "global" : "";
    expand(std::string(row.name), {row.family, row.direction, priority, row.units_per_second},
           names);
  }
  return names;
}

}  // namespace hca::ethernet
