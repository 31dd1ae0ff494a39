#pragma once

#include "base/periodic.h"
#include "collectors/core/catalog.h"
#include "exporter/sampling/engine.h"
#include "model/host_state.h"

namespace hca {

// Takes a series of states for `top` and `measure`, and reads nothing that a state has no place
// for. Port state and counters are read every time, and the rest every few seconds.
class Sampler {
 public:
  // Make it before the engine's first read.
  Sampler(Engine& engine, Catalog& catalog);

  // Waits only briefly for a slow adapter, so that the others go on.
  HostState next() { return take(std::chrono::seconds(1), seldom_.due()); }
  // Reads everything anew, and waits as long as a scrape would.
  HostState complete();

 private:
  HostState take(Duration patience, bool all);

  Engine& engine_;
  Periodic seldom_{std::chrono::seconds(5)};
  std::shared_ptr<const Host> host_;
};

}  // namespace hca
