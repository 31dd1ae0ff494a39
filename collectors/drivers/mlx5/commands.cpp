// The `mlx5_commands` collector: commands/, the statistics of each firmware command.
#include <map>

#include "collectors/core/profile.h"
#include "collectors/discovery/debug_file.h"
#include "collectors/discovery/debugfs_targets.h"
#include "collectors/drivers/mlx5/mlx5.h"
#include "collectors/kernel/kernel.h"

namespace hca::mlx5 {
namespace {

constexpr Family kCompleted{"rdma_mlx5_commands_total", Type::kCounter, "device command",
                            "Firmware commands that completed, successfully or not.",
                            Profile::kMinimal};
constexpr Family kFailures{"rdma_mlx5_command_failures_total", Type::kCounter, "device command",
                           "Firmware commands that failed or timed out.", Profile::kMinimal};
constexpr Family kAverage{
    "rdma_mlx5_command_average_seconds", Type::kGauge, "device command",
    "Mean time that a firmware command has taken since the driver was loaded or last reset."};
constexpr Family kSlots{"rdma_mlx5_command_slots_in_use", Type::kGauge, "device",
                        "Firmware commands that are running now."};

constexpr double kNanosecondsPerSecond = 1e9;

class Command {
 public:
  Command(Kernel& kernel, const std::string& directory, const std::string& name,
          const Labels& device)
      : completed_(kernel, directory, name + "/n"),
        failures_(kernel, directory, name + "/failed"),
        average_(kernel, directory, name + "/average"),
        labels_(device.with("command", name)) {}

  // Returns false, and adds nothing, while the command has never been seen to run. The minimal
  // profile has only those that have been seen to fail.
  bool read(const Fd* directory, bool minimal, Batch& batch) {
    const auto failures = failures_.value(batch, parse_decimal, directory);
    has_run_ = has_run_ || failures > 0U;
    const auto completed =
        minimal && !has_run_ ? std::nullopt : completed_.value(batch, parse_decimal, directory);
    has_answered_ = has_answered_ || completed || failures;
    has_run_ = has_run_ || completed > 0U;
    if (!has_run_) return false;
    if (completed) batch.add(kCompleted, labels_, *completed);
    if (failures) batch.add(kFailures, labels_, *failures);
    // The driver gives the mean of no commands as 0.
    if (minimal || completed == 0U) return true;
    if (const auto average = average_.value(batch, parse_decimal, directory)) {
      batch.add(kAverage, labels_, static_cast<double>(*average) / kNanosecondsPerSecond);
    }
    return true;
  }

  [[nodiscard]] bool failing() const { return completed_.failing() || failures_.failing(); }
  [[nodiscard]] bool has_answered() const { return has_answered_; }

 private:
  DebugFile completed_;
  DebugFile failures_;
  DebugFile average_;
  Labels labels_;
  bool has_answered_ = false;
  bool has_run_ = false;
};

class CommandsReader : public Reader {
 public:
  CommandsReader(const Target& target, const ReaderContext& context)
      : kernel_(context.kernel),
        path_(target.path + "/commands"),
        slots_(kernel_, path_, "slots_inuse"),
        labels_{{"device", target.device}},
        minimal_(is_minimal(context.settings)) {}

  void read(const Reading& reading, Batch& batch) override {
    const auto directory = kernel_.open_directory(path_);
    if (!directory) return give_up(directory.error(), batch);
    if (const auto slots = slots_.value(batch, parse_decimal, &*directory)) {
      batch.add(kSlots, labels_, *slots);
    }
    for (auto& [name, command] : watched_) read_command(command, &*directory, batch);
    if (!is_shut_out(batch) && reading.due(search_)) search(&*directory, batch);
  }

 private:
  bool read_command(Command& command, const Fd* directory, Batch& batch) {
    const bool has_run = command.read(directory, minimal_, batch);
    any_answered_ = any_answered_ || command.has_answered();
    return has_run;
  }

  // A refusal speaks for all the files, unless one of them has been read.
  [[nodiscard]] bool is_shut_out(const Batch& batch) const {
    return !any_answered_ && batch.outcome() == Outcome::kUnavailable;
  }

  // Most commands never run, so they are looked at only now and then, and cost no memory.
  void search(const Fd* directory, Batch& batch) {
    const auto entries = kernel_.list(path_);
    // A driver that is still starting has yet to fill the directory.
    if (!entries || entries->empty()) search_.make_due();
    if (!entries) return give_up(entries.error(), batch);
    for (const DirectoryEntry& entry : *entries) {
      if (entry.kind != EntryKind::kDirectory || watched_.contains(entry.name)) continue;
      if (!is_plain_name(entry.name)) {
        batch.read_error(path_, not_a("a command's name", entry.name).value());
        continue;
      }
      Command command(kernel_, path_, entry.name, labels_);
      if (read_command(command, directory, batch) || command.failing()) {
        watched_.emplace(entry.name, std::move(command));
      }
      if (is_shut_out(batch)) return search_.make_due();
    }
  }

  void give_up(const Error& error, Batch& batch) const {
    error.code == ENOENT ? batch.set_absent() : batch.fail(debugfs_problem(path_, error));
  }

  Kernel& kernel_;
  std::string path_;
  DebugFile slots_;
  Labels labels_;
  bool minimal_;
  std::map<std::string, Command> watched_;
  Periodic search_;
  bool any_answered_ = false;
};

}  // namespace

Collector commands_collector() {
  return {.name = "mlx5_commands",
          .help = "Count, failures and mean time of each mlx5 firmware command that has run",
          .reach = Reach::kMemory,
          .omits_zeros = true,
          .debug_root = kRoot,
          .families = {&kCompleted, &kFailures, &kAverage, &kSlots},
          .targets = debug_targets,
          .make_reader = make_reader<CommandsReader>};
}

}  // namespace hca::mlx5
