#pragma once

#include <functional>
#include <set>
#include <string_view>

#include "base/periodic.h"
#include "exporter/sampling/engine.h"

namespace hca {

// Takes snapshots for a watch, reading no more than is shown. The collectors that are not needed
// at every interval are read every few seconds, and their last reports fill the snapshots between.
class Sampler {
 public:
  using Families = std::function<bool(std::string_view family)>;

  // `needed` are read at all, and of those the collectors within `often` every time.
  // Make it before the engine's first read.
  Sampler(Engine& engine, Catalog& catalog, const Families& needed, std::set<Reach> often);

  // Waits only briefly for a slow adapter, so that the others go on.
  Snapshot next();

  // Reads everything that is needed anew, and waits as long as a scrape would.
  Snapshot complete();

 private:
  Snapshot take(Duration patience, bool all);

  Engine& engine_;
  std::set<const Collector*> needed_;
  std::set<Reach> often_;
  Periodic seldom_{std::chrono::seconds(5)};
  Snapshot::Reports kept_;
  std::shared_ptr<const Host> host_;
};

}  // namespace hca
