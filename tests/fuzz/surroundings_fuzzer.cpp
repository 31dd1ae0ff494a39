// The text formats behind workloads, pcie and temperature.

#include "base/text.h"
#include "collectors/drivers/hfi1/text_formats.h"
#include "collectors/pcie/pcie.h"
#include "collectors/workload/cgroup.h"
#include "model/labels.h"
#include "tests/fuzz/fuzzing.h"

using hca::fuzzing::require;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = hca::fuzzing::text_of(data, size);
  // Two workloads must never become one label.
  if (const auto workload = hca::parse_cgroups(text)) {
    require(workload->name == hca::clean_text(workload->name));
    require(!workload->name.empty() && workload->name.size() <= hca::Labels::kMaxValueBytes);
  }
  require(hca::parse_link_width(text).value_or(0) <= 32);
  (void)hca::parse_link_speed(text);
  (void)hca::parse_aer_total(text);
  (void)hca::hfi1::parse_tempsense(text);
  return 0;
}
