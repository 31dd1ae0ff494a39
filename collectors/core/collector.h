#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/duration.h"
#include "base/settings.h"
#include "collectors/core/batch.h"
#include "collectors/core/host.h"

namespace hca {

class Catalog;
class DescriptorBudget;

// One thing that a collector reads: an adapter, a debugfs directory, or the host. When any field
// changes it is a new target, with a new reader.
struct Target {
  std::string device{};  // the `device` label, unique within a collector; empty for the host
  std::shared_ptr<const Device> adapter{};  // null for the host and for an unmapped directory
  std::string path{};                       // for the reader's use
  uint64_t version = 0;                     // for the collector's use, typically an inode
  std::optional<Problem> obstacle{};        // if set, it is the result and no reader is made

  bool operator==(const Target&) const = default;
};

// What a reader may keep references to: all of it outlives every reader.
struct ReaderContext {
  const Settings& settings;
  Catalog& catalog;
  DescriptorBudget& descriptors;
};

// Lives as long as its target, and keeps what is worth keeping: descriptors, labels, back-off.
// It is made and called off the HTTP threads, one call at a time, and may block.
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  // A problem that still stands must be reported on every read, or the log says that it ended.
  virtual void read(const Host& host, Batch& batch) = 0;

  // For a reader that looks for new counters only now and then: the next read must miss none.
  virtual void search_at_next_read() {}

  // The device's counters have just been reset: the next read tries them all, and believes a 0.
  virtual void note_reset() {}

  // A read that lacked descriptors is discarded, and its reader is replaced unless this is true.
  // It is for readers that must remember what they have shown: they settle nothing in such a read.
  [[nodiscard]] virtual bool outlasts_shortage() const { return false; }
};

enum class Reach {
  kMemory,    // kernel memory only: goes on while another read of the device is stuck
  kHardware,  // firmware, registers, or a lock held across them: skipped then
};

struct Collector {
  std::string_view name;
  std::string_view help;
  Reach reach = Reach::kHardware;
  bool enabled_by_default = true;
  Duration min_interval{};
  std::string_view debug_root{};  // a debugfs directory to list in Host::debug_roots
  std::vector<const Setting*> settings{};
  // A name with <name> in it only documents families that come from Catalog::intern.
  std::vector<const Family*> families{};
  // Called when the host has changed. It opens nothing. Targets whose `device` the filter
  // excludes are dropped afterwards.
  std::vector<Target> (*targets)(const Host& host, const Settings& settings) = nullptr;
  std::unique_ptr<Reader> (*make_reader)(const Target& target,
                                         const ReaderContext& context) = nullptr;
};

// For Collector::make_reader, when the reader's constructor takes the same arguments.
template <class ConcreteReader>
std::unique_ptr<Reader> make_reader(const Target& target, const ReaderContext& context) {
  return std::make_unique<ConcreteReader>(target, context);
}

// A target for each included adapter that `wanted` accepts.
template <class Predicate>
std::vector<Target> adapters_where(const Host& host, Predicate wanted) {
  std::vector<Target> targets;
  for (const auto& device : host.devices) {
    if (device->included && wanted(*device)) {
      targets.push_back({.device = device->name, .adapter = device, .path = device->path});
    }
  }
  return targets;
}

inline std::vector<Target> every_adapter(const Host& host, const Settings& /*settings*/) {
  return adapters_where(host, [](const Device& /*device*/) { return true; });
}

}  // namespace hca
