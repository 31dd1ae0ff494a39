#pragma once

#include <string_view>

#include "exporter/probe/endpoint.h"

namespace hca::probe {

struct Route {
  ibv_ah_attr address;
  std::string_view via;  // the kind of address, for the report
  // False where the host may ignore its own request for the address, so that no answer says nothing
  // of the network.
  bool expects_answer = true;

  // The same way with another flow label, which switches hash to choose among their links.
  [[nodiscard]] ibv_ah_attr flow(uint32_t number) const;
};

Route route_to_itself(const Endpoint& port);

// A way that leads over the wire. It is of the same kind in both directions. The error has the code
// EHOSTUNREACH if the two are known to be on different networks.
Result<Route> route_between(Kernel& kernel, const Endpoint& from, const Endpoint& to);

}  // namespace hca::probe
