#pragma once

#include <string_view>

#include "exporter/health/facts.h"
#include "exporter/health/finding.h"

namespace hca {

// Where one check puts what it finds. `what` goes on from the name of the port or device, as in
// "has 1 lane of 4".
class Found {
 public:
  Found(const Check& check, Findings& findings) : check_(check), findings_(findings) {}

  Finding& add(const PortFacts& port, std::string_view what);
  Finding& add(const DeviceFacts& device, std::string_view what);
  Finding& add_for_host(std::string_view sentence);

 private:
  const Check& check_;
  Findings& findings_;
};

}  // namespace hca
