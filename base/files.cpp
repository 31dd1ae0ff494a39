#include "base/files.h"

#include <dirent.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace hca {
namespace {

constexpr size_t kChunk = size_t{32} * 1024;

Result<Fd> open_with(const std::string& path, int flags, int at = AT_FDCWD) {
  Fd fd(::openat(at, path.c_str(), flags | O_CLOEXEC | O_NOCTTY));
  if (fd) return fd;
  return system_failure(errno);
}

EntryKind kind_of(const dirent64& entry, int directory) {
  unsigned type = entry.d_type;
  struct stat status {};
  if (type == DT_UNKNOWN && ::fstatat(directory, entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
    type = IFTODT(status.st_mode);
  }
  if (type == DT_DIR) return EntryKind::kDirectory;
  return type == DT_LNK ? EntryKind::kLink : EntryKind::kFile;
}

}  // namespace

tl::unexpected<Error> too_large(size_t limit) {
  return failure("larger than the limit of " + std::to_string(limit) + " bytes", EFBIG);
}

Result<Fd> open_file(const std::string& path, int at) { return open_with(path, O_RDONLY, at); }

Result<std::string> read_all(const std::string& path, size_t limit, off_t offset) {
  const auto fd = open_file(path);
  if (!fd) return failure(fd.error());
  std::string text;
  std::array<char, kChunk> chunk;
  while (true) {
    // Pipes and some debugfs files refuse pread, so it is used only where an offset asks for it.
    const ssize_t size = offset == 0 ? ::read(fd->get(), chunk.data(), chunk.size())
                                     : ::pread(fd->get(), chunk.data(), chunk.size(),
                                               offset + static_cast<off_t>(text.size()));
    if (size < 0) return system_failure(errno);
    if (size == 0) return text;
    if (text.size() + size > limit) return too_large(limit);
    text.append(chunk.data(), size);
  }
}

Result<void> write_whole(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t size = ::write(fd, text.data(), text.size());
    if (size >= 0) {
      text.remove_prefix(size);
      continue;
    }
    pollfd output{.fd = fd, .events = POLLOUT, .revents = 0};
    if (errno != EAGAIN || ::poll(&output, 1, -1) < 0) return system_failure(errno);
  }
  return {};
}

Result<std::vector<DirectoryEntry>> list_directory(const std::string& path) {
  const auto fd = open_with(path, O_RDONLY | O_DIRECTORY);
  if (!fd) return failure(fd.error());
  std::vector<DirectoryEntry> entries;
  alignas(dirent64) std::array<char, kChunk> chunk;
  while (const ssize_t size = ::syscall(SYS_getdents64, fd->get(), chunk.data(), chunk.size())) {
    if (size < 0) return system_failure(errno);
    for (ssize_t offset = 0; offset < size;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(chunk.data() + offset);
      offset += entry.d_reclen;
      const std::string_view name = entry.d_name;
      if (name == "." || name == "..") continue;
      entries.push_back({std::string(name), entry.d_ino, kind_of(entry, fd->get())});
    }
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

bool exists(const std::string& path) {
  // Not access(2), which ignores the capability that opens debugfs to us.
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0;
}

}  // namespace hca
