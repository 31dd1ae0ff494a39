#pragma once

#include "exporter/health/evidence.h"
#include "exporter/health/finding.h"

namespace hca {

// Where one check puts what it finds. `what` goes on from the name of the port or device, as in
// "has 1 lane of 4".
class Found {
 public:
  Found(const Check& check, Findings& findings) : check_(check), findings_(findings) {}

  Finding& add(const Adapter& adapter, const Port& port, std::string_view what);
  Finding& add(const Adapter& adapter, std::string_view what);
  Finding& add(const JudgedPort& port, std::string_view what) {
    return add(*port.adapter.adapter, *port.port, what);
  }
  Finding& add(const JudgedAdapter& adapter, std::string_view what) {
    return add(*adapter.adapter, what);
  }
  Finding& add_for_host(std::string_view sentence);

 private:
  const Check& check_;
  Findings& findings_;
};

}  // namespace hca
