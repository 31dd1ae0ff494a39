#include "exporter/sampling/sampler.h"

#include <algorithm>
#include <utility>

#include "exporter/sampling/state_of.h"
#include "model/samples.h"

namespace hca {

Sampler::Sampler(Engine& engine, Catalog& catalog) : engine_(engine) {
  catalog.want_only(is_in_state);
}

HostState Sampler::complete() {
  seldom_.due();
  if (host_) {
    for (const auto& device : host_->devices) engine_.forget(device->name, Renewal::kSearch);
  }
  return take(Duration::max(), true);
}

HostState Sampler::take(Duration patience, bool all) {
  const Snapshot snapshot = engine_.scrape(patience, [&](const Collector& collector) {
    if (collector.reach == Reach::kPortState || collector.reach == Reach::kCounters) return true;
    return all && std::ranges::any_of(collector.families,
                                      [](const Family* one) { return is_in_state(*one); });
  });
  // A new device is known by its GUID, so that is read at once.
  const bool has_changed = std::exchange(host_, snapshot.host) != snapshot.host;
  return has_changed && !all ? take(patience, true) : state_of(snapshot);
}

}  // namespace hca
