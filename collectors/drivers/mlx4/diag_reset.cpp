#include "collectors/drivers/mlx4/diag_reset.h"

#include "collectors/control/write.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/signed_counter.h"

namespace hca::mlx4 {
namespace {

constexpr const char* kDirectory = "/diag_counters/";
constexpr const char* kClear = "clear_diag";

std::vector<Target> targets(const Survey& survey) {
  return adapters_where(survey.host, [&](const Device& device) {
    return device.driver == "mlx4" && survey.kernel.exists(device.path + kDirectory + kClear);
  });
}

Result<ResetPlan> plan(Kernel& kernel, const Target& target, Fields& fields) {
  if (auto checked = fields.finish(); !checked) return failure(checked.error());
  const std::string root = target.path + kDirectory;
  std::vector<std::string> counters = kernel.names_or_empty(root);
  std::erase(counters, kClear);
  return ResetPlan{.steps = {write_step(kernel, root + kClear, "1")},
                   .read = counter_reader(kernel, root, std::move(counters), parse_signed_counter)};
}

}  // namespace

ResetControl diag_reset() {
  return {.name = "mlx4_diag",
          .needs = "an mlx4 device with diag_counters/, which only old vendor drivers have",
          .targets = targets,
          .plan = plan};
}

}  // namespace hca::mlx4
