#pragma once

#include <infiniband/verbs.h>

#include <cerrno>
#include <string>

#include "base/result.h"
#include "base/symbol.h"

namespace hca {

// The host's libibverbs, which is the one that matches its providers. Some hosts have none, so it
// is loaded and not linked. It stays loaded, since its providers cannot be unloaded.
struct VerbsLibrary {
  [[nodiscard]] Symbol find(const char* name) const { return {library, name}; }
  [[nodiscard]] Result<void> loaded() const {
    if (library == nullptr) return failure(why_missing, ENOENT);
    return {};
  }

  void* library = ::dlopen("libibverbs.so.1", RTLD_NOW);
  std::string why_missing = library == nullptr ? ::dlerror() : "";
  decltype(&ibv_get_device_list) list = find("ibv_get_device_list");
  decltype(&ibv_free_device_list) free_list = find("ibv_free_device_list");
  decltype(&ibv_open_device) open = find("ibv_open_device");
  decltype(&ibv_close_device) close = find("ibv_close_device");
  decltype(&ibv_query_device) query = find("ibv_query_device");
  int (*index)(ibv_device*) = find("ibv_get_device_index");  // null before rdma-core 30
};

}  // namespace hca
