#include "exporter/sampling/sampler.h"

#include <algorithm>

#include "collectors/core/catalog.h"

namespace hca {

Sampler::Sampler(Engine& engine, Catalog& catalog, const Families& needed, std::set<Reach> often)
    : engine_(engine), often_(std::move(often)) {
  catalog.want_only([needed](const Family& family) { return needed(family.name); });
  for (const Engine::Enabled& enabled : engine.collectors()) {
    const auto is_needed = [&](const Family* family) { return needed(family->name); };
    if (std::ranges::any_of(enabled.collector->families, is_needed)) {
      needed_.insert(enabled.collector);
    }
  }
}

Snapshot Sampler::next() { return take(std::chrono::seconds(1), seldom_.due()); }

Snapshot Sampler::complete() {
  seldom_.due();
  if (host_) {
    for (const auto& device : host_->devices) engine_.forget(device->name, Renewal::kSearch);
  }
  return take(Duration::max(), true);
}

Snapshot Sampler::take(Duration patience, bool all) {
  Snapshot snapshot = engine_.scrape(patience, [&](const Collector& collector) {
    return needed_.contains(&collector) && (all || often_.contains(collector.reach));
  });
  const bool host_changed = std::exchange(host_, snapshot.host) != snapshot.host;
  if (all) {
    kept_ = snapshot.reports();
    std::erase_if(kept_, [&](const auto& kept) { return often_.contains(kept->collector->reach); });
    return snapshot;
  }
  // The kept reports may be about a device that has gone.
  if (host_changed) return take(patience, true);
  for (const auto& report : kept_) snapshot.add(report);
  return snapshot;
}

}  // namespace hca
