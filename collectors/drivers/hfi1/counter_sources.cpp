#include "collectors/drivers/hfi1/counter_sources.h"

#include "collectors/core/attribute.h"
#include "collectors/discovery/debug_file.h"
#include "collectors/drivers/hfi1/counter_formats.h"
#include "collectors/kernel/kernel.h"

namespace hca::hfi1 {
namespace {

class DebugfsSource : public CounterSource {
 public:
  DebugfsSource(std::string names_path, std::vector<std::string> names, DebugFile file)
      : CounterSource(std::move(names_path), std::move(names)), file_(std::move(file)) {}

  // Every read sweeps the hardware, even one that only finds the end of the file.
  Values read(Batch& batch) override {
    const auto parse = [&](std::string_view bytes) {
      return parse_counter_values(bytes, names().size());
    };
    std::string buffer(kCounterFileLimit, '\0');
    const auto values = file_.read_once(batch, parse, buffer);
    return values ? Values(values->begin(), values->end()) : Values();
  }

 private:
  DebugFile file_;
};

class SysfsSource : public CounterSource {
 public:
  SysfsSource(const SysfsDirectory& directory, std::vector<std::string> file_names)
      : CounterSource(directory.path(), std::move(file_names)) {
    // Some 700 files that are read every few seconds are not worth a held page each.
    for (const std::string& name : names()) {
      files_.emplace_back(directory, name, Attribute::Use::kSeldom);
    }
  }

  Values read(Batch& batch) override {
    Values values;
    values.reserve(files_.size());
    for (Attribute& file : files_) values.push_back(file.read(batch, parse_decimal));
    return values;
  }

 private:
  std::vector<Attribute> files_;
};

}  // namespace

Result<std::unique_ptr<CounterSource>> open_debugfs_counters(Kernel& kernel,
                                                             const std::string& directory,
                                                             const std::string& names_file,
                                                             const std::string& values_file) {
  DebugFile values(kernel, directory, values_file);
  if (!kernel.exists(values.path())) return system_failure(ENOENT);
  const std::string names_path = directory + "/" + names_file;
  std::string buffer(kCounterFileLimit, '\0');
  auto names = kernel.read_once({directory, names_file}, buffer).and_then(parse_counter_names);
  if (!names) return failure(names.error());
  return std::make_unique<DebugfsSource>(names_path, std::move(*names), std::move(values));
}

Result<std::unique_ptr<CounterSource>> open_sysfs_counters(const std::string& directory,
                                                           Owner owner,
                                                           const ReaderContext& context) {
  auto entries = context.kernel.list(directory);
  if (!entries) return failure(entries.error());
  std::vector<std::string> names;
  for (DirectoryEntry& entry : *entries) {
    const Owner whose = entry.name.starts_with(kModulePrefix) ? Owner::kModule : Owner::kChip;
    if (whose == owner && entry.name != "lifespan") names.push_back(std::move(entry.name));
  }
  if (names.empty()) return system_failure(ENOENT);
  return std::make_unique<SysfsSource>(SysfsDirectory(directory, context), std::move(names));
}

}  // namespace hca::hfi1
