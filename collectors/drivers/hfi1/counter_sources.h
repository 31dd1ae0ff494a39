#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/core/collector.h"

namespace hca::hfi1 {

// Each sweep of the chip sends 24 commands to the link controller.
inline constexpr Duration kSweepInterval = std::chrono::seconds(10);

// Each adapter's hw_counters directory repeats the module's statistics under this prefix.
inline constexpr std::string_view kModulePrefix = "DRIVER_";

enum class Owner { kChip, kModule };

// A device's or a port's counters, which debugfs and sysfs offer under the same names.
class CounterSource {
 public:
  using Values = std::vector<std::optional<uint64_t>>;

  CounterSource(std::string path, std::vector<std::string> names)
      : path_(std::move(path)), names_(std::move(names)) {}
  CounterSource(const CounterSource&) = delete;
  CounterSource& operator=(const CounterSource&) = delete;
  virtual ~CounterSource() = default;

  // A value, or a gap, for each name. None at all if the source as a whole failed.
  virtual Values read(Batch& batch) = 0;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::string path_;
  std::vector<std::string> names_;
};

// A binary values file with its names file. Neither function reads a value.
Result<std::unique_ptr<CounterSource>> open_debugfs_counters(Kernel& kernel,
                                                             const std::string& directory,
                                                             const std::string& names_file,
                                                             const std::string& values_file);

// One owner's files in a hw_counters directory.
Result<std::unique_ptr<CounterSource>> open_sysfs_counters(const std::string& directory,
                                                           Owner owner,
                                                           const ReaderContext& context);

}  // namespace hca::hfi1
