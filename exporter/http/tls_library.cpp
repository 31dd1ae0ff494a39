#include "exporter/http/tls_library.h"

#include <civetweb.h>
#include <dlfcn.h>

#include <filesystem>

#include "base/text.h"

namespace hca {
namespace {

// See cmake/tls_shim.cmake. A library that is loaded already answers to its name from then on.
Result<void> load_stand_ins() {
#ifdef HCA_TLS_SHIM
  std::error_code ignored;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  std::string causes;
  for (const std::string_view place : split(HCA_TLS_SHIM, ":")) {
    const auto load = [&](const char* name) {
      return ::dlopen((program.parent_path() / place / name).c_str(), RTLD_NOW) != nullptr;
    };
    if (load("libcrypto.so") && load("libssl.so")) return {};
    causes += std::string("; ") + ::dlerror();
  }
  return failure("TLS needs the two libraries that are installed with hca-exporter" + causes);
#else
  return {};
#endif
}

}  // namespace

Result<void> load_tls_library() {
  if (auto loaded = load_stand_ins(); !loaded) return loaded;
  if (mg_init_library(MG_FEATURES_TLS) == 0) return failure("CivetWeb cannot load OpenSSL");
  return {};
}

}  // namespace hca
