#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/core/collector.h"
#include "collectors/rdma/counter_file.h"
#include "collectors/rdma/hw_counter_names.h"
#include "collectors/rdma/port_counter_table.h"

namespace hca {

// A directory's file names, sorted.
using FileNames = std::vector<std::string>;

// One hw_counters/ directory: the driver's own counters under their own names.
class HwCounters {
 public:
  HwCounters(const std::string& path, const FileNames& names, Level level,
             const ReaderContext& context);

  void read(const CounterQuirks& quirks, const Labels& labels, Batch& batch);
  void note_reset();

  // The files of the first alternative in PortCounter::hw_names that is complete here.
  [[nodiscard]] std::vector<const CounterFile*> find(std::string_view hw_names) const;

  [[nodiscard]] bool empty() const { return counters_.empty(); }

 private:
  struct Counter {
    CounterFile file;
    const Family* family;
  };

  std::vector<Counter> counters_;
  std::vector<Problem> refused_names_;
};

// What a port's directories hold.
struct PortListing {
  FileNames standard;
  FileNames wide;
  FileNames hw;
  bool only_traffic_is_real = false;  // the rest of `standard` is constant 0
};

// Where a port's bytes and packets come from. The two directories count different things, so
// moving from one to the other would look like a burst or a reset.
enum class TrafficSource { kUndecided, kStandard, kHardware };

// One port's counters: the common vocabulary, and the driver's own beside it.
class PortCounters {
 public:
  // `device_level` lends counters to the vocabulary; pass it only for a device with one port.
  // `source` is decided at most once, and must outlive this and whatever replaces it.
  PortCounters(const Device& device, uint32_t port, const PortListing& listing,
               const HwCounters* device_level, TrafficSource& source, const ReaderContext& context);

  void read(Batch& batch);
  void note_reset();

  [[nodiscard]] bool empty() const { return standard_.empty() && sums_.empty() && hw_.empty(); }

 private:
  struct Standard {
    const PortCounter* row;
    CounterFile file;
    std::optional<uint64_t> ceiling;
  };
  struct Sum {
    const PortCounter* row;
    std::vector<const CounterFile*> files;

    [[nodiscard]] std::optional<Integer> value() const;
  };

  void plan_standard(const std::string& port_path, const PortListing& listing,
                     const ReaderContext& context);
  void choose_traffic_source();
  void drop_other_traffic_source();
  void add_standard(const Standard& counter, Batch& batch) const;

  CounterQuirks quirks_;
  Labels labels_;
  HwCounters hw_;
  std::vector<Standard> standard_;
  std::vector<Sum> sums_;
  TrafficSource& source_;
};

}  // namespace hca
