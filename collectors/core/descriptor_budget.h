#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "base/fd.h"

namespace hca {

// Limits the descriptors kept between scrapes. Thread-safe.
class DescriptorBudget {
  struct GiveBack {
    void operator()(std::atomic<size_t>* held) const { --*held; }
  };

 public:
  enum class Kind { kFile, kDirectory };

  // A descriptor that counts against the budget until it is closed.
  struct Held {
    Fd fd;
    std::unique_ptr<std::atomic<size_t>, GiveBack> share;
  };

  // A held sysfs file pins a page of kernel memory, hence `max_files`. Whatever that says, enough
  // of the process's limit is left for connections and for files that are opened at each read.
  explicit DescriptorBudget(size_t max_files);

  // Moves `fd` into the result if there is room; otherwise leaves it and returns an empty Held.
  Held hold(Fd& fd, Kind kind);

 private:
  size_t max_files_;
  size_t max_directories_;
  std::atomic<size_t> files_ = 0;
  std::atomic<size_t> directories_ = 0;
};

}  // namespace hca
