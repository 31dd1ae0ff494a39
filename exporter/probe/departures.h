#pragma once

#include <vector>

#include "exporter/probe/plan.h"

namespace hca::probe {

// A datagram that arrived proves the network only if it has been there. This asks the counters.
class Departures {
 public:
  // Make it before the datagrams are sent.
  Departures(const Plan& plan, const ProbeResults& results)
      : plan_(plan), before_(counts(results)) {}

  // Sets each port's `has_sent`, and takes back the paths whose datagrams stayed in the host.
  void confirm(ProbeResults& results) const;

 private:
  using Counted = std::vector<std::optional<Value>>;

  [[nodiscard]] Counted counts(const ProbeResults& results) const;

  const Plan& plan_;
  Counted before_;
};

}  // namespace hca::probe
