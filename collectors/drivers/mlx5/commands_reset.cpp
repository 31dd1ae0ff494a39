#include "base/numbers.h"
#include "collectors/control/control.h"
#include "collectors/control/write.h"
#include "collectors/drivers/mlx5/mlx5.h"
#include "collectors/kernel/kernel.h"

namespace hca::mlx5 {
namespace {

Result<ResetPlan> plan(Kernel& kernel, const Target& target, Fields& fields) {
  const auto wanted = fields.text("command");
  if (auto checked = fields.finish(); !checked) return failure(checked.error());
  const std::string root = target.path + "/commands/";
  const auto entries = kernel.list(root);
  if (!entries) {
    return refuse(entries.error().code == ENOENT ? Refusal::kUnable : Refusal::kKernel,
                  "cannot list " + root + ": " + entries.error().message);
  }

  ResetPlan reset;
  std::vector<std::string> counters;
  for (const auto& [command, inode, kind] : *entries) {
    if (kind != EntryKind::kDirectory || command != wanted.value_or(command)) continue;
    counters.push_back(command + "/n");
    if (kernel.exists(root + command + "/reset")) {
      reset.steps.push_back(write_step(kernel, root + command + "/reset", "0"));
      counters.push_back(command + "/failed");
    } else {
      reset.steps.push_back(write_step(kernel, root + command + "/average", "0"));
      reset.note = "This kernel clears counts and averages, but not failures.";
    }
  }
  if (reset.steps.empty()) {
    return wanted ? refuse(Refusal::kUnknown, "no command " + in_quotes(*wanted))
                  : refuse(Refusal::kUnable, root + " lists no command");
  }
  reset.read = counter_reader(kernel, root, std::move(counters), parse_decimal);
  return reset;
}

}  // namespace

ResetControl commands_reset() {
  return {.name = "mlx5_commands",
          .needs = "an mlx5 device with a debugfs directory of its own",
          .targets = debug_targets,
          .plan = plan};
}

}  // namespace hca::mlx5
