// The `hfi1_driver` collector: driver_stats, which covers all of a host's adapters together.
#include "collectors/core/catalog.h"
#include "collectors/core/naming.h"
#include "collectors/hfi1/counter_formats.h"
#include "collectors/hfi1/hfi1_collectors.h"
#include "collectors/kernel/debug_file.h"
#include "collectors/kernel/debugfs_targets.h"

namespace hca::hfi1 {
namespace {

constexpr Family kCounters{"rdma_hfi1_driver_<name>_total", Type::kCounter, "",
                           "Each of the hfi1 module's own counters, such as kern_intr."};
constexpr Family kOpenContexts{"rdma_hfi1_driver_ctxts_open", Type::kGauge, "",
                               "User contexts that are open on all hfi1 adapters together."};

std::vector<Target> host_target(const Host& host, const Settings& /*settings*/) {
  auto obstacle = debugfs_obstacle(host, kHfi1Root);
  if (const DebugRoot* root = host.debug_root(kHfi1Root)) {
    return {{.path = root->path, .obstacle = std::move(obstacle)}};
  }
  const auto is_ours = [](const auto& device) {
    return device->included && device->driver == "hfi1";
  };
  if (!obstacle || std::ranges::none_of(host.devices, is_ours)) return {};
  return {{.obstacle = std::move(obstacle)}};
}

class DriverReader : public Reader {
 public:
  DriverReader(const Target& target, const ReaderContext& context)
      : names_(target.path, "driver_stats_names"),
        values_(target.path, "driver_stats"),
        catalog_(context.catalog) {}

  void read(const Host& /*host*/, Batch& batch) override {
    // The names are read each time, because this reader can outlive the module.
    const auto names = names_.read_all(batch, parse_counter_names, kCounterFileLimit);
    if (!names) return names_.require(batch);
    const auto parse = [&](std::string_view bytes) {
      return parse_counter_values(bytes, names->size());
    };
    const auto values = values_.read_all(batch, parse, kCounterFileLimit);
    if (!values) return values_.require(batch);
    for (size_t i = 0; i < names->size(); ++i) {
      if (const auto family = family_of((*names)[i])) {
        batch.add(**family, {}, (*values)[i]);
      } else {
        batch.read_error(names_.path(), family.error());
      }
    }
  }

 private:
  Result<const Family*> family_of(std::string_view name) {
    const std::string part = is_plain_name(name) ? metric_name_part(name) : "";
    if (part.empty()) return not_a("a counter's name", name);
    if (part == "ctxts_open") return &kOpenContexts;
    return catalog_.intern("rdma_hfi1_driver_" + part + "_total", Type::kCounter,
                           "The hfi1 module's statistic " + part + ".");
  }

  DebugFile names_;
  DebugFile values_;
  Catalog& catalog_;
};

}  // namespace

Collector driver_collector() {
  return {.name = "hfi1_driver",
          .help = "The hfi1 module's statistics, once for the host",
          .reach = Reach::kMemory,
          .debug_root = kHfi1Root,
          .families = {&kCounters, &kOpenContexts},
          .targets = host_target,
          .make_reader = make_reader<DriverReader>};
}

}  // namespace hca::hfi1
