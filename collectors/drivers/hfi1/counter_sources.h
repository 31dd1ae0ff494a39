#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/core/attribute.h"
#include "collectors/discovery/debug_file.h"

namespace hca::hfi1 {

// Each sweep of the chip sends 24 commands to the link controller.
inline constexpr Duration kSweepInterval = std::chrono::seconds(10);

// Each adapter's hw_counters directory repeats the module's statistics under this prefix.
inline constexpr std::string_view kModulePrefix = "DRIVER_";

enum class Owner { kChip, kModule };

// A device's or a port's counters, which debugfs and sysfs offer under the same names.
struct CounterSource {
  using Values = std::vector<std::optional<uint64_t>>;

  // A binary values file with its names file, or one owner's files in a hw_counters directory.
  // Neither function reads a value.
  static Result<CounterSource> in_debugfs(Kernel& kernel, const std::string& directory,
                                          const std::string& names_file,
                                          const std::string& values_file);
  static Result<CounterSource> in_sysfs(const std::string& directory, Owner owner,
                                        const ReaderContext& context);

  // A value, or a gap, for each name. None at all if the source as a whole failed.
  Values read(Batch& batch);

  std::string path;
  std::vector<std::string> names{};
  std::optional<DebugFile> values_file{};
  std::vector<Attribute> files{};  // where there is no such file
};

}  // namespace hca::hfi1
