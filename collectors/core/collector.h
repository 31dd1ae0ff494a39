#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/boxed.h"
#include "base/duration.h"
#include "base/periodic.h"
#include "base/settings.h"
#include "collectors/core/batch.h"
#include "collectors/core/host.h"

namespace hca {

class Catalog;
class DescriptorBudget;
class Kernel;

// One thing that a collector reads: an adapter, a debugfs directory, or the host. When any field
// changes it is a new target, with a new reader.
struct Target {
  std::string device{};  // the `device` label, unique within a collector; empty for the host
  std::shared_ptr<const Device> adapter{};  // null for the host and for an unmapped directory
  std::string path{};                       // for the reader's use
  uint64_t version = 0;                     // for the collector's use, typically an inode
  Boxed<Problem> obstacle{};                // if set, it is the result and no reader is made

  bool operator==(const Target&) const = default;
};

// What a reader works with. It may keep a reference to this, which outlives it.
struct ReaderContext {
  const Settings& settings;
  Catalog& catalog;
  DescriptorBudget& descriptors;
  Kernel& kernel;
};

// What a reader must give up before a read. Each asks for more than the one before.
enum class Renewal : uint8_t {
  kNone,
  kSearch,  // whatever it looks at only now and then, so that this read misses nothing
  kReset,   // also its back-off and the values that it has seen, so that it believes a fall to 0
};

// What a reader is told about one read.
struct Reading {
  const Host& host;
  Kernel& kernel;  // the same as in its ReaderContext
  Renewal renewal = Renewal::kNone;

  // Whether this read should look at something that `pace` spaces out.
  [[nodiscard]] bool due(Periodic& pace) const {
    if (renewal != Renewal::kNone) pace.make_due();
    return pace.due();
  }
};

// What a collector chooses its targets from.
struct Survey {
  const Host& host;
  const Settings& settings;
  Kernel& kernel;  // only for asking whether something exists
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
  // A read that runs out of descriptors is discarded, and the next one has Renewal::kSearch.
  virtual void read(const Reading& reading, Batch& batch) = 0;
};

// What most readers of an adapter keep. They inherit the constructor with `using`.
class AdapterReader : public Reader {
 public:
  AdapterReader(const Target& target, const ReaderContext& context)
      : device_(target.adapter), context_(context) {}

 protected:
  [[nodiscard]] Labels port_labels(uint32_t port) const {
    return labels_of_port(device_->name, port);
  }

  std::shared_ptr<const Device> device_;
  const ReaderContext& context_;
};

// What a collector's reads can wait for. One device's are read in this order.
enum class Reach {
  kMemory,     // kernel memory only, so they go on while the adapter's firmware hangs
  kPortState,  // firmware, for the state of the ports
  kCounters,   // firmware, for their counters
  kHardware,   // anything else that needs firmware, registers, or a lock held across them
};

struct Collector {
  std::string_view name;
  std::string_view help;
  Reach reach = Reach::kHardware;
  bool enabled_by_default = true;
  bool omits_zeros = false;  // a counter has no series until it has counted
  Duration min_interval{};
  std::string_view debug_root{};  // a debugfs directory to list in Host::debug_roots
  std::vector<const Setting*> settings{};
  // A name with <name> in it only documents families that come from Catalog::intern.
  std::vector<const Family*> families{};
  // Called when the host has changed. It opens nothing. Targets whose `device` the filter
  // excludes are dropped afterwards.
  std::vector<Target> (*targets)(const Survey& survey) = nullptr;
  std::unique_ptr<Reader> (*make_reader)(const Target& target,
                                         const ReaderContext& context) = nullptr;
};

// For Collector::make_reader, when the reader's constructor takes the same arguments or none.
template <class ConcreteReader>
std::unique_ptr<Reader> make_reader(const Target& target, const ReaderContext& context) {
  if constexpr (std::is_default_constructible_v<ConcreteReader>) {
    return std::make_unique<ConcreteReader>();
  } else {
    return std::make_unique<ConcreteReader>(target, context);
  }
}

// A target for each included adapter that `wanted` accepts. A device that only manages planes is no
// adapter: all that it shows is another's.
template <class Predicate>
std::vector<Target> adapters_where(const Host& host, Predicate wanted) {
  std::vector<Target> targets;
  for (const auto& device : host.devices) {
    if (device->included && device->role != Role::kPlanes && wanted(*device)) {
      targets.push_back({.device = device->name, .adapter = device});
    }
  }
  return targets;
}

inline std::vector<Target> every_adapter(const Survey& survey) {
  return adapters_where(survey.host, [](const Device& /*device*/) { return true; });
}

}  // namespace hca
