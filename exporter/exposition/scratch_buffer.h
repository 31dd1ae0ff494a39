#pragma once

#include <memory>

namespace hca {

// Room for output whose size is only bounded. It is left uninitialised, so the part that is never
// written never becomes resident.
class ScratchBuffer {
 public:
  // Earlier contents may be lost.
  char* at_least(size_t size) {
    if (size > size_) {
      const size_t roomier = size + size / 4;
      bytes_ = std::make_unique_for_overwrite<char[]>(roomier);
      size_ = roomier;
    }
    return bytes_.get();
  }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
};

}  // namespace hca
