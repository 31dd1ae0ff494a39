// The `hfi1_counters` collector: the chip's device and port counters, from debugfs or else sysfs.
#include "collectors/counters/counter_mapper.h"
#include "collectors/discovery/debugfs_targets.h"
#include "collectors/discovery/stub_device.h"
#include "collectors/drivers/hfi1/counter_formats.h"
#include "collectors/drivers/hfi1/counter_sources.h"
#include "collectors/drivers/hfi1/hfi1.h"
#include "collectors/kernel/kernel.h"
#include "model/families/port_counters.h"

namespace hca::hfi1 {
namespace {

enum class Level { kDevice, kPort };

// Every adapter, with its debugfs directory as `path` if it has one.
std::vector<Target> counter_targets(const Survey& survey) {
  std::vector<Target> targets = debug_targets(survey);
  std::erase_if(targets, [](const Target& target) { return target.obstacle.has_value(); });
  const auto in_sysfs_only = adapters_where(survey.host, [&](const Device& device) {
    return device.driver == "hfi1" &&
           std::ranges::count(targets, device.name, &Target::device) == 0;
  });
  // An unmatched directory may be one of those adapters', which must not be swept twice.
  if (!in_sysfs_only.empty()) {
    std::erase_if(targets, [](const Target& target) { return !target.adapter; });
  }
  targets.insert(targets.end(), in_sysfs_only.begin(), in_sysfs_only.end());
  return targets;
}

// One source, and the series that its values go to.
class Counters {
 public:
  Counters(CounterSource source, const std::string& device, Level level, Catalog& catalog)
      : source_(std::move(source)),
        mapper_({.driver = kDriver,
                 .path = source_.path,
                 .device = device,
                 .port = level == Level::kPort ? std::optional(kPort) : std::nullopt,
                 .parse_name = parse_counter_name},
                source_.names, catalog),
        sums_(mapper_.common_sums()),
        port_labels_(labels_of_port(device, kPort)) {
    for (const std::string& name : source_.names) {
      from_link_controller_.push_back(
          parse_counter_name(name).value_or(CounterName{}).fails_as_zero);
    }
  }

  // The driver gives 0 while the link is changing state. The next true value would then look like
  // a burst of errors. The port's counters need no `watch`.
  void read(LinkWatch* watch, Batch& batch) {
    const auto look = [&] { return watch != nullptr ? watch->look(batch) : Link::kUnknown; };
    const Link before = look();
    if (before == Link::kChanging) return;
    const CounterSource::Values values = source_.read(batch);
    const Link link = look() == before ? before : Link::kDown;
    mapper_.add(batch, [&](size_t i) {
      const std::optional<uint64_t> value = i < values.size() ? values[i] : std::nullopt;
      const bool doubtful = link == Link::kDown || (link == Link::kUnknown && value == 0);
      return doubtful && from_link_controller_[i] ? std::nullopt : value;
    });
    for (const CommonSum& sum : sums_) sum.add(port_labels_, batch);
  }

 private:
  CounterSource source_;
  CounterMapper mapper_;
  std::vector<CommonSum> sums_;
  Labels port_labels_;
  std::vector<bool> from_link_controller_;
};

class CountersReader : public Reader {
 public:
  CountersReader(Target target, const ReaderContext& context)
      : target_(std::move(target)), context_(context), link_(target_, context) {}

  void read(const Reading& reading, Batch& batch) override {
    if (!device_) device_ = open(Level::kDevice, reading, batch);
    if (!port_) port_ = open(Level::kPort, reading, batch);
    if (device_) device_->read(&link_, batch);
    if (port_) port_->read(nullptr, batch);
    if (!device_ && !port_ && batch.outcome() == Outcome::kOk) batch.set_absent();
  }

 private:
  std::optional<Counters> open(Level level, const Reading& reading, Batch& batch) {
    auto source = from_debugfs(level, batch);
    if (!source && target_.adapter) source = from_sysfs(level, reading, batch);
    if (!source) return std::nullopt;
    return Counters(std::move(*source), target_.device, level, context_.catalog);
  }

  std::optional<CounterSource> from_debugfs(Level level, Batch& batch) const {
    if (target_.path.empty()) return std::nullopt;
    const std::string names = level == Level::kPort ? "portcounter_names" : "counter_names";
    auto source = CounterSource::in_debugfs(context_.kernel, target_.path, names,
                                            level == Level::kPort ? "port1counters" : "counters");
    if (source) return std::move(*source);
    const Problem problem = debugfs_problem(target_.path + "/" + names, source.error());
    if (info(problem.reason).outcome == Outcome::kUnavailable) {
      if (!target_.adapter) batch.fail(problem);
    } else if (problem.reason != Reason::kNotFound) {
      batch.read_error(problem);
    }
    return std::nullopt;
  }

  std::optional<CounterSource> from_sysfs(Level level, const Reading& reading, Batch& batch) const {
    const Device& adapter = *target_.adapter;
    const std::string path =
        (level == Level::kPort ? adapter.port_path(kPort) : adapter.path) + "/hw_counters";
    if (level == Level::kDevice && reading.kernel.exists(path)) {
      if (const auto hazard = stub_hazard(reading, adapter)) {
        batch.note(*hazard);
        return std::nullopt;
      }
    }
    auto source = CounterSource::in_sysfs(path, Owner::kChip, context_);
    if (source) return std::move(*source);
    if (source.error().code != ENOENT) batch.read_error(path, source.error());
    return std::nullopt;
  }

  Target target_;
  const ReaderContext& context_;
  LinkWatch link_;
  std::optional<Counters> device_;
  std::optional<Counters> port_;
};

}  // namespace

Collector counters_collector() {
  return {
      .name = "hfi1_counters",
      .help = "The Omni-Path chip's own counters, from debugfs or else sysfs",
      .min_interval = kSweepInterval,
      .debug_root = kRoot,
      .families = counter_families(kDriver, {&family::kPortHwCounters, &family::kDeviceHwCounters}),
      .targets = counter_targets,
      .make_reader = make_reader<CountersReader>};
}

}  // namespace hca::hfi1
