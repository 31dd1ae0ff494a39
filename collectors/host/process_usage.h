#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "base/fd.h"
#include "base/periodic.h"
#include "collectors/core/batch.h"

namespace hca {

// What this process costs its host, under Prometheus's usual process_* names. Thread-safe.
class ProcessUsage {
 public:
  static std::vector<const Family*> families();

  ProcessUsage();

  void add_to(Batch& batch);

 private:
  void add_memory(Batch& batch) const;

  double start_time_;
  Fd memory_file_;
  std::mutex mutex_;
  Periodic recount_;
  std::optional<size_t> open_descriptors_;
};

}  // namespace hca
