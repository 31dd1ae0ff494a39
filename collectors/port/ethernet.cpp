// The `ethernet` collector: the physical interfaces under RoCE ports.
#include "model/families/ethernet.h"

#include <algorithm>
#include <cerrno>
#include <map>
#include <tuple>

#include "collectors/core/attribute.h"
#include "collectors/discovery/identify.h"
#include "collectors/discovery/netdev.h"
#include "collectors/discovery/physical_interfaces.h"
#include "collectors/discovery/wires.h"
#include "collectors/kernel/ethtool.h"
#include "collectors/port/collectors.h"
#include "collectors/port/ethernet_counters.h"

namespace hca {
namespace {

constexpr DurationSetting kStatisticsInterval{
    "collector.ethernet.statistics-interval", "1m",
    "How often to ask for pause, discard and error counts, which can cost 40 firmware commands"};

void add_series(const ethernet::Series& series, Labels labels, Integer value, Batch& batch) {
  if (!series.direction.empty()) labels = labels.with("direction", series.direction);
  if (!series.priority.empty()) labels = labels.with("priority", series.priority);
  batch.add(*series.family, labels,
            series.units_per_second > 0
                ? Value(static_cast<double>(value) / series.units_per_second)
                : Value(value));
}

class EthernetReader : public Reader {
 public:
  EthernetReader(const Target& target, const ReaderContext& context);

  void read(const Reading& reading, Batch& batch) override;

 private:
  struct Port {
    uint32_t number;
    Attribute link_layer;
    std::optional<std::string> layer{};
    bool has_wire = false;
    Periodic wire_search{};
  };

  // The carrier is also lost when the driver is reconfigured, so the wire's own count is better.
  // The first answer decides, since a change of source would look like losses or like a clear.
  enum class LossSource { kUndecided, kWire, kCarrier };

  // A physical interface under one of the ports.
  struct Interface {
    std::string name;
    std::string bus_name;
    bool is_card;  // and not software, or a guest's virtual function
    Labels labels;
    Attribute state;
    Attribute carrier_losses;
    Attribute aggregator;
    Attribute active_aggregator;
    ethernet::CounterNames counters;
    Periodic statistics_pace;
    std::vector<Sample> statistics{};  // from the last time that they were asked for
    LossSource loss_source = LossSource::kUndecided;
    std::optional<uint64_t> last_carrier_losses{};
    Clock::time_point statistics_read{};
    Backoff statistics_backoff{};
    Backoff fec_backoff{};
    Backoff reason_backoff{};
    bool gives_fec = true;
    Periodic fec_retry{std::chrono::minutes(5)};
  };

  // By port, name and inode. Null for one that has no wire of its own.
  using Interfaces =
      std::map<std::tuple<uint32_t, std::string, uint64_t>, std::unique_ptr<Interface>>;

  bool find_interfaces(const Reading& reading, uint32_t port, Interfaces& found, Batch& batch);
  std::unique_ptr<Interface> describe(uint32_t port, const std::string& name,
                                      const std::string& path);
  void add_link_state(Interface& interface, Batch& batch);
  void add_counters(Interface& interface, Batch& batch);
  void add_paced_statistics(Interface& interface, Batch& batch);
  bool add_statistics(Interface& interface, Batch& batch);
  void add_fec(Interface& interface, Batch& batch);
  void add_down_reason(Interface& interface, Batch& batch);

  std::shared_ptr<const Device> device_;
  const ReaderContext& context_;
  Kernel& kernel_;
  std::vector<Port> ports_;
  Interfaces interfaces_;
};

EthernetReader::EthernetReader(const Target& target, const ReaderContext& context)
    : device_(target.adapter), context_(context), kernel_(context.kernel) {
  if (device_->has_local_parent()) return;
  const SysfsDirectory ports(device_->path + "/ports", context_);
  for (const uint32_t port : device_->ports) {
    ports_.push_back(
        {port, {ports, std::to_string(port) + "/link_layer", Attribute::Use::kSeldom}});
  }
}

void EthernetReader::read(const Reading& reading, Batch& batch) {
  Interfaces found;
  for (Port& port : ports_) {
    if (!port.layer) port.layer = port.link_layer.text(batch);
    // In switchdev mode there can be hundreds of ports, and all but one are representors.
    if (port.layer == "Ethernet" && (port.has_wire || reading.due(port.wire_search))) {
      port.has_wire = find_interfaces(reading, port.number, found, batch) || port.has_wire;
    }
  }
  interfaces_ = std::move(found);
  for (const auto& [key, interface] : interfaces_) {
    if (!interface) continue;
    add_link_state(*interface, batch);
    add_counters(*interface, batch);
  }
  if (batch.samples().empty() && batch.problems().empty()) batch.set_absent();
}

void EthernetReader::add_link_state(Interface& interface, Batch& batch) {
  if (const auto state = interface.state.text(batch)) {
    batch.add(family::kEthernetUp, interface.labels, means_up(*state));
    if (*state == "down") add_down_reason(interface, batch);
  }
  // Outside an 802.3ad bond these are missing, or hold no number.
  const auto number = [&](Attribute& file) { return parse_decimal(file.text(batch).value_or("")); };
  if (const auto own = number(interface.aggregator)) {
    if (const auto active = number(interface.active_aggregator)) {
      batch.add(family::kEthernetAggregated, interface.labels, *own == *active);
    }
  }
}

void EthernetReader::add_counters(Interface& interface, Batch& batch) {
  const auto losses = interface.carrier_losses.number(batch);
  if (std::exchange(interface.last_carrier_losses, losses) != losses &&
      interface.loss_source == LossSource::kWire) {
    interface.statistics_pace.make_due();
  }
  add_paced_statistics(interface, batch);
  if (interface.loss_source == LossSource::kWire || !losses) return;
  interface.loss_source = LossSource::kCarrier;
  batch.add(family::kEthernetLinkDowned, interface.labels, *losses);
}

void EthernetReader::add_paced_statistics(Interface& interface, Batch& batch) {
  if (!interface.statistics_pace.due() && !interface.statistics.empty()) {
    for (const Sample& sample : interface.statistics) {
      batch.repeat(sample, interface.statistics_read);
    }
    interface.fec_backoff.restate(batch);
    return;
  }
  const size_t before = batch.samples().size();
  // FEC counts have a common form, so they need no table for the driver.
  const bool answers =
      interface.counters.empty() ? interface.is_card : add_statistics(interface, batch);
  if (answers) add_fec(interface, batch);
  const auto added = batch.samples().subspan(before);
  interface.statistics.assign(added.begin(), added.end());
  interface.statistics_read = Clock::now();
}

// False if the port has no wire, as far as we can tell.
bool EthernetReader::find_interfaces(const Reading& reading, uint32_t port, Interfaces& found,
                                     Batch& batch) {
  const std::string top = port_netdev(kernel_, *device_, port);
  // A copied tree may have left out the interfaces altogether.
  if (top.empty() || !kernel_.exists(reading.host.paths.sysfs + "/class/net")) return false;
  if (netdev_path(reading, *device_, top).empty()) {
    batch.standing_error(interface_is_elsewhere(top));
    return true;
  }
  bool has_wire = false;
  for (const WireOfPort& wire : wires_under(reading, *device_, port, top)) {
    const auto status = kernel_.status(wire.path);
    if (!status) continue;
    const Interfaces::key_type key{port, wire.interface, status->inode};
    const bool is_known = found.insert(interfaces_.extract(key)).inserted;
    std::unique_ptr<Interface>& interface = found[key];
    if (!is_known || reading.renewal != Renewal::kNone) {
      const auto earlier = std::exchange(interface, describe(port, wire.interface, wire.path));
      if (earlier && interface) interface->loss_source = earlier->loss_source;
    }
    has_wire = has_wire || interface != nullptr;
  }
  return has_wire;
}

std::unique_ptr<EthernetReader::Interface> EthernetReader::describe(uint32_t port,
                                                                    const std::string& name,
                                                                    const std::string& path) {
  const Device function = identify(kernel_, path);
  if (function.has_local_parent() || is_representor(kernel_, path)) return nullptr;
  // A guest's virtual function knows whether it has a link, but gives zeros for the wire.
  const std::string driver =
      function.role == Role::kVirtual ? "" : kernel_.link_name(path + "/device/driver");
  const SysfsDirectory directory(path, context_);
  return std::make_unique<Interface>(Interface{
      .name = name,
      .bus_name = function.bus_name,
      .is_card = function.role != Role::kVirtual && !function.bus_name.empty(),
      .labels = Labels{{"device", device_->name}}.with("port", port).with("interface", name),
      .state = {directory, "operstate"},
      .carrier_losses = {directory, "carrier_down_count"},
      .aggregator = {directory, "bonding_slave/ad_aggregator_id", Attribute::Use::kSeldom},
      .active_aggregator = {directory, "master/bonding/ad_aggregator", Attribute::Use::kSeldom},
      .counters = ethernet::counter_names(driver),
      .statistics_pace = Periodic(context_.settings.duration(kStatisticsInterval))});
}

bool EthernetReader::add_statistics(Interface& interface, Batch& batch) {
  if (interface.statistics_backoff.skip(batch)) return false;
  std::map<ethernet::Series, Integer> sums;
  bool filled_in = false;
  const auto take = [&](std::string_view name, uint64_t value) {
    filled_in = filled_in || value > 0;
    const auto known = interface.counters.find(name);
    if (known != interface.counters.end()) sums[known->second] += value;
  };
  const auto done = ethtool_statistics_of(kernel_, interface.name, interface.bus_name, take);
  if (!done) {
    interface.statistics_backoff.failed(
        batch, ethtool_problem("ethtool statistics of " + interface.name, done.error()));
    return false;
  }
  interface.statistics_backoff.succeeded();
  // While hns3 resets, it reports success and leaves every statistic at 0.
  if (!filled_in) return false;
  for (const auto& [series, sum] : sums) {
    if (series.family == &family::kEthernetLinkDowned) {
      if (interface.loss_source == LossSource::kCarrier) continue;
      interface.loss_source = LossSource::kWire;
    }
    add_series(series, interface.labels, sum, batch);
  }
  return true;
}

void EthernetReader::add_fec(Interface& interface, Batch& batch) {
  const auto is_fec = [](const auto& counter) {
    return counter.second.family == &family::kEthernetFecCorrections;
  };
  if (std::ranges::any_of(interface.counters, is_fec) || interface.fec_backoff.skip(batch)) return;
  // When ice cannot read them it gives no counts and no error, and writes to the kernel log.
  if (!interface.gives_fec && !interface.fec_retry.due()) return;
  const auto blocks = ethtool_fec(kernel_, interface.name);
  if (!blocks) {
    return interface.fec_backoff.failed(
        batch, ethtool_problem("FEC statistics of " + interface.name, blocks.error()));
  }
  interface.fec_backoff.succeeded();
  interface.gives_fec = blocks->corrected || blocks->uncorrectable;
  if (const auto count = blocks->corrected) {
    batch.add(family::kEthernetFecCorrections, interface.labels, *count);
  }
  if (const auto count = blocks->uncorrectable) {
    batch.add(family::kEthernetFecFailures, interface.labels, *count);
  }
}

void EthernetReader::add_down_reason(Interface& interface, Batch& batch) {
  if (interface.reason_backoff.skip(batch)) return;
  const auto reason = ethtool_down_reason(kernel_, interface.name);
  if (!reason) {
    return interface.reason_backoff.failed(
        batch, ethtool_problem("link state of " + interface.name, reason.error()));
  }
  interface.reason_backoff.succeeded();
  if (!reason->empty())
    batch.add(family::kEthernetDownInfo, interface.labels.with("reason", *reason), 1);
}

}  // namespace

Collector ethernet_collector() {
  return {.name = "ethernet",
          .help = "Link state, pause, discards and line errors of the wires under RoCE ports",
          .settings = {&kStatisticsInterval},
          .families = {&family::kEthernetUp, &family::kEthernetDownInfo,
                       &family::kEthernetLinkDowned, &family::kEthernetPauseFrames,
                       &family::kEthernetPauseSeconds, &family::kEthernetPauseStorms,
                       &family::kEthernetDiscards, &family::kEthernetCrcErrors,
                       &family::kEthernetFecCorrections, &family::kEthernetFecFailures,
                       &family::kEthernetPcieStalls, &family::kEthernetAggregated},
          .targets = every_adapter,
          .make_reader = make_reader<EthernetReader>};
}

}  // namespace hca
