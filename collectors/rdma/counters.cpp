// The `counters` collector: finds a device's counter directories and reads them.
#include <algorithm>
#include <cerrno>

#include "base/periodic.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/stub_device.h"
#include "collectors/rdma/counter_set.h"
#include "collectors/rdma/rdma_collectors.h"
#include "collectors/rdma/virtualization.h"

namespace hca {
namespace {

// Everything that decides which files are read.
class Listing {
 public:
  // With `only_port`, the other ports get just their hw_counters/.
  Listing(const Reading& reading, const Device& device, std::optional<uint32_t> only_port)
      : kernel_(reading.kernel) {
    const bool wants_hw = !counter_quirks(device.driver).hw_counters_read_elsewhere;
    const std::string device_path = device.path + "/hw_counters";
    if (wants_hw && kernel_.exists(device_path)) {
      hazard = stub_hazard(reading, device);
      if (!hazard) device_level = list(device_path);
    }
    for (const uint32_t port : device.ports) {
      const std::string path = device.port_path(port);
      PortListing& listing = ports.emplace_back();
      if (wants_hw) listing.hw = list(path + "/hw_counters");
      if (only_port && port != *only_port) continue;
      listing.only_traffic_is_real =
          device.driver == "mlx4" && (!device.parent_pci_address.empty() ||
                                      kernel_.text_or_empty(path + "/link_layer") == "Ethernet");
      listing.standard = list(path + "/counters");
      listing.wide = list(path + "/counters_ext");
    }
  }

  FileNames device_level;
  std::vector<PortListing> ports;
  std::optional<Problem> hazard;
  std::vector<Problem> errors;
  size_t fingerprint = 0;

 private:
  FileNames list(const std::string& path) {
    FileNames names;
    auto entries = kernel_.list(path);
    if (!entries) {
      if (entries.error().code != ENOENT) errors.push_back(problem_from(path, entries.error()));
      return names;
    }
    const size_t directory_hash = std::hash<std::string>{}(path) | 1;
    for (DirectoryEntry& entry : *entries) {
      if (entry.kind == EntryKind::kDirectory) continue;
      fingerprint += directory_hash * std::hash<std::string>{}(entry.name);
      names.push_back(std::move(entry.name));
    }
    return names;
  }

  Kernel& kernel_;
};

class CountersReader : public Reader {
 public:
  CountersReader(const Target& target, const ReaderContext& context)
      : device_(target.adapter),
        context_(context),
        quirks_(counter_quirks(device_->driver)),
        labels_{{"device", device_->name}},
        traffic_sources_(device_->ports.size(), TrafficSource::kUndecided) {}

  void read(const Reading& reading, Batch& batch) override {
    if (reading.renewal == Renewal::kReset) note_reset();
    if (reading.due(relist_)) relist(reading, batch);
    if (hazard_) batch.note(*hazard_);
    device_level_->read(quirks_, labels_, batch);
    bool any_files = !device_level_->empty();
    for (PortCounters& port : ports_) {
      port.read(batch);
      any_files |= !port.empty();
    }
    if (any_files || batch.outcome() != Outcome::kOk) return;
    if (const auto why = hazard_ ? std::nullopt : missing_counters(*device_)) batch.note(*why);
    batch.set_absent();
  }

 private:
  void note_reset() {
    if (device_level_) device_level_->note_reset();
    for (PortCounters& port : ports_) port.note_reset();
  }

  // Every switchdev port's counters/ gives the physical function's, so only one is read.
  std::optional<uint32_t> switchdev_port(const Reading& reading) {
    if (device_->ports.empty() || !is_switchdev(reading.kernel, *device_)) return std::nullopt;
    if (uplink_) return uplink_;
    std::optional<uint32_t> first_unknown;
    for (const uint32_t port : device_->ports) {
      const SwitchRole role =
          switch_role(reading, *device_, port_netdev(reading.kernel, *device_, port));
      if (role == SwitchRole::kUnknown && !first_unknown) first_unknown = port;
      if (role == SwitchRole::kUplink) return uplink_ = port;
    }
    return first_unknown.value_or(device_->ports.front());
  }

  void relist(const Reading& reading, Batch& batch) {
    const Listing listing(reading, *device_, switchdev_port(reading));
    hazard_ = listing.hazard;
    for (const Problem& error : listing.errors) batch.read_error(error);
    // A device that is still being registered gains files, so look again until two listings agree.
    const bool changed = listing.fingerprint != fingerprint_;
    if (changed || !listing.errors.empty()) relist_.make_due();
    if (!changed || (fingerprint_ && !listing.errors.empty())) return;

    fingerprint_ = listing.fingerprint;
    ports_.clear();
    device_level_.emplace(device_->path + "/hw_counters", listing.device_level, Level::kDevice,
                          context_);
    const HwCounters* lender = device_->ports.size() == 1 ? &*device_level_ : nullptr;
    ports_.reserve(listing.ports.size());
    for (size_t i = 0; i < listing.ports.size(); ++i) {
      ports_.emplace_back(*device_, device_->ports[i], listing.ports[i], lender,
                          traffic_sources_[i], context_);
    }
  }

  std::shared_ptr<const Device> device_;
  ReaderContext context_;
  CounterQuirks quirks_;
  Labels labels_;
  std::vector<TrafficSource> traffic_sources_;
  std::optional<uint32_t> uplink_;
  Periodic relist_;
  std::optional<size_t> fingerprint_;
  std::optional<Problem> hazard_;
  std::optional<HwCounters> device_level_;
  std::vector<PortCounters> ports_;
};

}  // namespace

Collector counters_collector() {
  Collector collector{.name = "counters",
                      .help = "Traffic and error counters, and each driver's own",
                      .reach = Reach::kCounters,
                      .targets = every_adapter,
                      .make_reader = make_reader<CountersReader>};
  for (const PortCounter& row : port_counters()) collector.families.push_back(&row.family);
  collector.families.insert(collector.families.end(),
                            {&kCountersSaturated, &kPortHwCounters, &kDeviceHwCounters});
  return collector;
}

}  // namespace hca
