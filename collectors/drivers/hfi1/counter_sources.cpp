#include "collectors/drivers/hfi1/counter_sources.h"

#include "collectors/drivers/hfi1/counter_formats.h"
#include "collectors/kernel/kernel.h"

namespace hca::hfi1 {

Result<CounterSource> CounterSource::in_debugfs(Kernel& kernel, const std::string& directory,
                                                const std::string& names_file,
                                                const std::string& values_file) {
  DebugFile values(kernel, directory, values_file);
  if (!kernel.exists(values.path())) return system_failure(ENOENT);
  std::string buffer(kCounterFileLimit, '\0');
  auto names = kernel.read_once({directory, names_file}, buffer).and_then(parse_counter_names);
  if (!names) return failure(names.error());
  return CounterSource{directory + "/" + names_file, std::move(*names), std::move(values)};
}

Result<CounterSource> CounterSource::in_sysfs(const std::string& directory, Owner owner,
                                              const ReaderContext& context) {
  const auto entries = context.kernel.list(directory);
  if (!entries) return failure(entries.error());
  const SysfsDirectory opened(directory, context);
  CounterSource source{directory};
  for (const DirectoryEntry& entry : *entries) {
    const Owner whose = entry.name.starts_with(kModulePrefix) ? Owner::kModule : Owner::kChip;
    if (whose != owner || entry.name == "lifespan") continue;
    source.names.push_back(entry.name);
    // Some 700 files that are read every few seconds are not worth a held page each.
    source.files.emplace_back(opened, entry.name, Attribute::Use::kSeldom);
  }
  if (source.names.empty()) return system_failure(ENOENT);
  return source;
}

CounterSource::Values CounterSource::read(Batch& batch) {
  Values values;
  for (Attribute& file : files) values.push_back(file.read(batch, parse_decimal));
  if (!values_file) return values;
  // Every read sweeps the hardware, even one that only finds the end of the file.
  const auto parse = [&](std::string_view bytes) {
    return parse_counter_values(bytes, names.size());
  };
  std::string buffer(kCounterFileLimit, '\0');
  const auto all = values_file->read_once(batch, parse, buffer);
  return all ? Values(all->begin(), all->end()) : values;
}

}  // namespace hca::hfi1
