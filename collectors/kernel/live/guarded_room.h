#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "base/result.h"

namespace hca {

struct Unmap {
  size_t size;
  void operator()(char* start) const { ::munmap(start, size); }
};

// Older kernels write as many ethtool entries as they have by now, whatever the room. This room
// ends at a page that cannot be written, which turns an overflow into EFAULT.
inline Result<std::unique_ptr<char, Unmap>> guarded_room(size_t bytes) {
  const auto page = static_cast<size_t>(::getpagesize());
  const size_t room = (bytes + page - 1) / page * page;
  void* start = ::mmap(nullptr, room + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return system_failure(errno);
  std::unique_ptr<char, Unmap> mapped(static_cast<char*>(start), Unmap{room + page});
  if (::mprotect(start, room, PROT_READ | PROT_WRITE) != 0) return system_failure(errno);
  return mapped;
}

}  // namespace hca
