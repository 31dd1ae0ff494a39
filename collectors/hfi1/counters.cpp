// The `hfi1_counters` collector: the chip's device and port counters, from debugfs or else sysfs.
#include "collectors/core/zero_guard.h"
#include "collectors/hfi1/counter_formats.h"
#include "collectors/hfi1/counter_sources.h"
#include "collectors/hfi1/hfi1_collectors.h"
#include "collectors/kernel/attribute.h"
#include "collectors/kernel/debugfs_targets.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/stub_device.h"
#include "collectors/rdma/hw_counter_names.h"
#include "collectors/rdma/port_text.h"

namespace hca::hfi1 {
namespace {

constexpr uint32_t kPort = 1;  // no adapter has a second

enum class Link { kUp, kNotUp, kUnknown };

// Every adapter, with its debugfs directory as `path` if it has one.
std::vector<Target> counter_targets(const Survey& survey) {
  std::vector<Target> targets = hfi1_targets(survey);
  std::erase_if(targets, [](const Target& target) { return target.obstacle.has_value(); });
  const auto in_sysfs_only = adapters_where(survey.host, [&](const Device& device) {
    return device.driver == "hfi1" &&
           std::ranges::count(targets, device.name, &Target::device) == 0;
  });
  // An unmatched directory may be one of those adapters', which must not be swept twice.
  if (!in_sysfs_only.empty()) {
    std::erase_if(targets, [](const Target& target) { return !target.adapter; });
  }
  for (Target target : in_sysfs_only) {
    target.path.clear();
    targets.push_back(std::move(target));
  }
  return targets;
}

// The series that one source's values go to.
class CounterSeries {
 public:
  CounterSeries(const CounterSource& source, Level level, const Labels& labels, Catalog& catalog) {
    for (const std::string& text : source.names()) {
      const auto name = parse_counter_name(text);
      const auto family = name.and_then([&](const CounterName& parsed) {
        return hw_counter_family(catalog, level, parsed.base);
      });
      Series& series = series_.emplace_back();
      if (!family) {
        refused_names_.push_back(problem_from(source.path(), family.error()));
        continue;
      }
      series.family = *family;
      series.labels =
          name->index_label.empty() ? labels : labels.with(name->index_label, name->index);
      series.from_link_controller = name->from_link_controller;
    }
  }

  void add(const CounterSource::Values& values, Link link, Batch& batch) {
    for (size_t i = 0; i < values.size(); ++i) {
      Series& series = series_.at(i);
      const std::optional<uint64_t>& value = values[i];
      if (series.family != nullptr && value && series.believes(*value, link)) {
        batch.add(*series.family, series.labels, *value);
      }
    }
    for (const Problem& problem : refused_names_) batch.read_error(problem);
  }

 private:
  struct Series {
    const Family* family = nullptr;
    Labels labels;
    bool from_link_controller = false;
    ZeroGuard zero_guard;

    // The driver gives 0 while the link is changing state, and when a command to its controller
    // fails. The next true value would then look like a burst of errors.
    bool believes(uint64_t value, Link link) {
      if (!from_link_controller) return true;
      if (link == Link::kNotUp || (link == Link::kUnknown && value == 0)) return false;
      return zero_guard.believes(value);
    }
  };

  std::vector<Series> series_;
  std::vector<Problem> refused_names_;
};

class CountersReader : public Reader {
 public:
  CountersReader(Target target, const ReaderContext& context)
      : target_(std::move(target)), context_(context) {
    if (!target_.adapter) return;
    physical_state_.emplace(SysfsDirectory(target_.adapter->port_path(kPort), context),
                            "phys_state", Attribute::Use::kSeldom);
  }

  void read(const Reading& reading, Batch& batch) override {
    if (!device_) device_ = open(Level::kDevice, reading, batch);
    if (!port_) port_ = open(Level::kPort, reading, batch);
    if (device_) {
      const Link before = link(batch);
      const auto values = device_->source->read(batch);
      device_->series.add(values, link(batch) == before ? before : Link::kNotUp, batch);
    }
    if (port_) port_->series.add(port_->source->read(batch), Link::kUnknown, batch);
    if (!device_ && !port_ && batch.outcome() == Outcome::kOk) batch.set_absent();
  }

 private:
  struct Counters {
    std::unique_ptr<CounterSource> source;
    CounterSeries series;
  };

  Link link(Batch& batch) {
    const auto state = physical_state_ ? physical_state_->read(batch, parse_state) : std::nullopt;
    if (!state) return Link::kUnknown;
    return *state == kPhysicalLinkUp ? Link::kUp : Link::kNotUp;
  }

  std::optional<Counters> open(Level level, const Reading& reading, Batch& batch) {
    auto source = from_debugfs(level, batch);
    if (!source && target_.adapter) source = from_sysfs(level, reading, batch);
    if (!source) return std::nullopt;
    Labels labels{{"device", target_.device}};
    if (level == Level::kPort) labels = labels.with("port", kPort);
    CounterSeries series(*source, level, labels, context_.catalog);
    return Counters{std::move(source), std::move(series)};
  }

  std::unique_ptr<CounterSource> from_debugfs(Level level, Batch& batch) const {
    if (target_.path.empty()) return nullptr;
    const std::string names = level == Level::kPort ? "portcounter_names" : "counter_names";
    auto source = open_debugfs_counters(context_.kernel, target_.path, names,
                                        level == Level::kPort ? "port1counters" : "counters");
    if (source) return std::move(*source);
    const Problem problem = debugfs_problem(target_.path + "/" + names, source.error());
    if (info(problem.reason).outcome == Outcome::kUnavailable) {
      if (!target_.adapter) batch.fail(problem);
    } else if (problem.reason != Reason::kNotFound) {
      batch.read_error(problem);
    }
    return nullptr;
  }

  std::unique_ptr<CounterSource> from_sysfs(Level level, const Reading& reading,
                                            Batch& batch) const {
    const Device& adapter = *target_.adapter;
    const std::string path =
        (level == Level::kPort ? adapter.port_path(kPort) : adapter.path) + "/hw_counters";
    if (level == Level::kDevice && reading.kernel.exists(path)) {
      if (const auto hazard = stub_hazard(reading, adapter)) {
        batch.note(*hazard);
        return nullptr;
      }
    }
    auto source = open_sysfs_counters(path, Owner::kChip, context_);
    if (source) return std::move(*source);
    if (source.error().code != ENOENT) batch.read_error(path, source.error());
    return nullptr;
  }

  Target target_;
  ReaderContext context_;
  std::optional<Attribute> physical_state_;
  std::optional<Counters> device_;
  std::optional<Counters> port_;
};

}  // namespace

Collector counters_collector() {
  return {.name = "hfi1_counters",
          .help = "The Omni-Path chip's own counters, from debugfs or else sysfs",
          .min_interval = kSweepInterval,
          .debug_root = kHfi1Root,
          .families = {&kPortHwCounters, &kDeviceHwCounters},
          .targets = counter_targets,
          .make_reader = make_reader<CountersReader>};
}

}  // namespace hca::hfi1
