// The text formats behind workloads, pcie and temperature.

#include <cstdlib>

#include "collectors/core/text.h"
#include "collectors/kernel/cgroup.h"
#include "collectors/rdma/pcie.h"
#include "collectors/rdma/temperature.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // Two workloads must never become one label.
  if (const auto workload = hca::parse_cgroups(text)) {
    if (workload->name != hca::clean_text(workload->name)) std::abort();
    if (workload->name.empty() || workload->name.size() > hca::Labels::kMaxValueBytes) std::abort();
  }
  if (hca::parse_link_width(text).value_or(0) > 32) std::abort();
  (void)hca::parse_link_speed(text);
  (void)hca::parse_aer_total(text);
  (void)hca::parse_tempsense(text);
  return 0;
}
