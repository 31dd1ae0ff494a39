#include <sys/mman.h>

#include "base/fd.h"
#include "exporter/http/web_config.h"
#include "tests/fuzz/fuzzing.h"

// An input must not get to read whichever file of this machine it happens to name.
struct NamesAFile {
  std::string path;
};

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hca::fuzzing::require;
  const hca::Fd file(::memfd_create("web", 0));
  require(::write(file.get(), data, size) == static_cast<ssize_t>(size));
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());

  try {
    const auto config = hca::load_web_config(path, [&](const std::string& next) {
      if (next != path) throw NamesAFile{next};
    });
    if (!config) {
      require(config.error().message.starts_with(path));
      return 0;
    }
    for (const auto& [user, hash] : config->users) require(hca::is_bcrypt_hash(hash));
    for (const auto& [name, value] : config->headers) {
      require(value.find_first_of("\r\n") == std::string::npos);
    }
  } catch (const NamesAFile&) {
  }
  return 0;
}
