#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/text.h"
#include "model/families/family.h"
#include "model/role.h"

namespace hca {

class Kernel;
struct Collector;
struct Device;
struct FaultControl;
struct ResetControl;

// Which of a driver's own counters give a common family. Counters joined by + are added.
// Alternatives are split by |, and the first one that the adapter has in full is taken. Go by what
// the driver's code counts, and on which side: NAKs that a requester only infers give none.
struct CommonName {
  const Family* family;
  std::string_view counters;
};

inline constexpr double kMicroseconds = 1e6;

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

enum class HasCounters { kNever, kSometimes, kAlways };

struct Temperature {
  double celsius;
  double critical;
};

// All that the vendor-neutral code knows of one driver: its data and its own functions. Whatever a
// row leaves out is as most drivers have it. A list is split by spaces, and its entries may be
// shell patterns. Rows are not constexpr, because GCC 12 cannot make their lists so.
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
  bool is_software = false;
  bool cards_share_system_guid = false;            // elsewhere only the halves of one card do
  Role (*role)(Kernel&, const Device&) = nullptr;  // may correct the one that the bus suggests
  std::string_view switchdev_file{};  // which a device has only while it has representors' ports

  // The standard counters/.
  bool has_standard_counters = false;
  unsigned word_bytes = 4;
  std::string_view false_files{};  // never written, or not what their names say
  bool (*counts_only_traffic)(Kernel&, const Device&, uint32_t port) = nullptr;

  // The driver's own counters.
  HasCounters port_counters = HasCounters::kSometimes;  // whether a real port has either directory
  std::string_view own_counters = "hw_counters";  // empty if one of its `collectors` reads them
  std::string_view read_first{};                  // before which each file costs a refresh
  std::string_view unwritten_if_virtual{};        // on some kernels, so a 0 there says nothing
  bool fails_as_zero = false;                     // a failed query can read as 0
  std::optional<uint64_t> unreadable{};           // the value that stands for none
  std::initializer_list<CommonName> common_names{};
  std::span<const Driver* const> borrows_from{};  // rows whose common names are tried instead

  // The wire, the sensors and the log.
  std::initializer_list<Statistic> statistics{};  // of the first of `bus_drivers`
  unsigned header_bytes = 96;  // of an Ethernet frame, before it works out the RDMA MTU
  // Whether the first bytes of a module can be read without also reading its latched flags.
  Result<bool> (*can_read_module_start)(Kernel&, const std::string& interface) = nullptr;
  std::optional<int64_t> absent_sensor{};  // what hwmon reads for an empty cage
  std::string_view temperature_file{};     // in place of hwmon
  Result<Temperature> (*parse_temperature)(std::string_view text) = nullptr;
  std::initializer_list<LogEvent> log_events{};

  std::initializer_list<Collector (*)()> collectors{};
  std::initializer_list<FaultControl (*)()> faults{};
  std::initializer_list<ResetControl (*)()> resets{};

  // CommonName::counters for that family, or nothing.
  [[nodiscard]] std::string_view counters_for(const Family& family) const {
    const auto* found = std::ranges::find(common_names, &family, &CommonName::family);
    return found == common_names.end() ? std::string_view() : found->counters;
  }
};

inline const Driver kPlainDriver{};

struct DriverTable {
  std::span<const Driver* const> rows{};
  const Driver* unknown = &kPlainDriver;

  // The first row whose `list` has `word`, or else the row for unknown drivers.
  [[nodiscard]] const Driver& with(std::string_view Driver::*list, std::string_view word) const {
    const auto row = std::ranges::find_if(
        rows, [&](const Driver* driver) { return is_listed(driver->*list, word); });
    return row == rows.end() ? *unknown : **row;
  }
};

}  // namespace hca
