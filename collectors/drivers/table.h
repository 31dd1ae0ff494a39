#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "base/text.h"
#include "model/family.h"

namespace hca {

// Which of a driver's own counters give `rdma_port_<name>_total`. Counters joined by + are added.
// Alternatives are split by |, and the first one that the adapter has in full is taken.
struct CommonName {
  std::string_view name;
  std::string_view counters;
};

// Where one of `ethtool -S`'s statistics goes. Several that go to one place are added.
struct Statistic {
  std::string_view name;  // <d> stands for rx and tx, and <p> for the priorities 0 to 7
  const Family* family;
  double units_per_second = 0;           // 0 unless it is a time
  std::string_view direction{};          // where the name has no <d>
  std::string_view priority = "global";  // where it has no <p>
};

// A kind of line in the kernel log. The first one whose words are in a line is taken, and a * in
// them stands for any text. An event that has several wordings counts by the most frequent.
struct LogEvent {
  std::string_view name;
  std::string_view words;
};

enum class Presence { kNever, kSometimes, kAlways };

// All that the vendor-neutral code knows of one driver. A list is split by spaces, and its
// entries may be shell patterns.
struct Driver {
  std::string_view name{};          // the `driver` label; empty in the row for unknown drivers
  std::string_view bus_drivers{};   // where `device/driver` can link to
  std::string_view device_names{};  // the kernel's defaults, for a device with no such link
  std::string_view marker_file{};   // a file that only this driver's devices have
  std::string_view modules{};       // to load for a card that has no RDMA device
  std::string_view pci_ids{};       // vendor:device of such cards
  std::string_view virtual_ids{};   // PCI device ids of virtual functions, which a guest goes by
  std::string_view uncovered{};  // the product, if its devices are in class/<name> and not RDMA's
  std::string_view protocol{};   // if node type and link layer do not tell
  std::string_view management_boards{};  // board_id of those that lead to no network
  bool is_software = false;
  bool has_switchdev = false;  // and only in that mode has it device-level counters
  bool has_planes = false;

  // The standard counters/.
  bool has_standard_counters = false;
  unsigned word_bytes = 4;
  std::string_view false_files{};  // never written, or not what their names say
  bool has_only_traffic_unless_physical_infiniband = false;

  // The driver's own counters.
  Presence port_counters = Presence::kSometimes;  // whether a real port has either directory
  bool has_own_collector = false;                 // which reads hw_counters/ in place of `counters`
  std::string_view read_first{};                  // before which each file costs a refresh
  std::string_view unwritten_if_virtual{};        // on some kernels, so a 0 there says nothing
  bool fails_as_zero = false;                     // a failed query can read as 0
  bool fails_as_all_ones = false;
  std::initializer_list<CommonName> common_names{};

  std::initializer_list<Statistic> statistics{};  // of the first of `bus_drivers`
  std::string_view temperature_file{};            // in place of hwmon
  bool absent_sensor_reads_zero = false;

  // The cable and what is at its ends.
  unsigned header_bytes = 96;  // of an Ethernet frame, before it works out the RDMA MTU
  std::string_view ipoib_corrected_bits{};  // these two are in `ethtool -S` of an IPoIB interface
  std::string_view ipoib_fec_failures{};
  bool reads_modules_in_blocks = false;  // of 8 bytes, however few were asked for
  std::initializer_list<LogEvent> log_events{};

  // CommonName::counters for that name, or nothing.
  [[nodiscard]] constexpr std::string_view counters_for(std::string_view common_name) const {
    for (const CommonName& common : common_names) {
      if (common.name == common_name) return common.counters;
    }
    return {};
  }
};

std::span<const Driver* const> drivers();

// The first row whose `list` has `word`, or else the row for unknown drivers.
const Driver& driver_with(std::string_view Driver::*list, std::string_view word);

}  // namespace hca
