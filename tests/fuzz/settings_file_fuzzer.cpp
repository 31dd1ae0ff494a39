#include <sys/mman.h>

#include "base/fd.h"
#include "collectors/drivers/table.h"
#include "exporter/config/settings_file.h"
#include "tests/fuzz/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hca::fuzzing::require;
  static const std::vector<hca::Collector> collectors = hca::all_collectors();
  static const hca::Schema schema(collectors);
  const hca::Fd file(::memfd_create("settings", 0));
  require(::write(file.get(), data, size) == static_cast<ssize_t>(size));
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());

  const auto settings = hca::load_settings_file(path, schema);
  if (!settings) {
    require(settings.error().message.starts_with(path));
    return 0;
  }
  for (const hca::Setting* setting : schema.settings()) {
    require(hca::check_value(*setting, settings->text(*setting)).has_value());
  }
  return 0;
}
