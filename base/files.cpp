#include "base/files.h"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "base/text.h"

namespace hca {
namespace {

constexpr size_t kChunk = size_t{32} * 1024;

uint64_t& shortages_on_this_thread() {
  thread_local uint64_t count = 0;
  return count;
}

Result<Fd> open_with(const std::string& path, int flags, int at) {
  Fd fd(::openat(at, path.c_str(), flags | O_CLOEXEC | O_NOCTTY));
  if (fd) return fd;
  if (is_shortage(errno)) ++shortages_on_this_thread();
  return system_failure(errno);
}

tl::unexpected<Error> too_large(size_t limit) {
  return failure("larger than the limit of " + std::to_string(limit) + " bytes", EFBIG);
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

ShortageWatch::ShortageWatch() : before_(shortages_on_this_thread()) {}

Result<void> ShortageWatch::check() const {
  if (shortages_on_this_thread() == before_) return {};
  return system_failure(EMFILE);
}

Result<Fd> open_file(const std::string& path, int at) { return open_with(path, O_RDONLY, at); }

Result<Fd> open_directory(const std::string& path, int at) {
  return open_with(path, O_PATH | O_DIRECTORY, at);
}

Result<std::string_view> read_once(const std::string& path, std::span<char> buffer, int at) {
  const auto fd = open_file(path, at);
  if (!fd) return failure(fd.error());
  const ssize_t size = ::read(fd->get(), buffer.data(), buffer.size());
  if (size < 0) return system_failure(errno);
  if (static_cast<size_t>(size) == buffer.size()) return too_large(buffer.size() - 1);
  return std::string_view(buffer.data(), size);
}

std::string text_or_empty(const std::string& path) {
  std::array<char, 256> buffer;
  return std::string(trim(read_once(path, buffer).value_or("")));
}

Result<std::string> read_all(const std::string& path, size_t limit, off_t offset, int at) {
  const auto fd = open_file(path, at);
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

Result<std::vector<DirectoryEntry>> list_directory(const std::string& path, int at) {
  const auto fd = open_with(path, O_RDONLY | O_DIRECTORY, at);
  if (!fd) return failure(fd.error());
  std::vector<DirectoryEntry> entries;
  alignas(dirent64) std::array<char, kChunk> chunk;
  while (const ssize_t size = ::getdents64(fd->get(), chunk.data(), chunk.size())) {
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

std::string resolved(const std::string& path) {
  std::array<char, PATH_MAX> buffer;
  return ::realpath(path.c_str(), buffer.data()) == nullptr ? "" : buffer.data();
}

std::string link_name(const std::string& path) {
  std::array<char, PATH_MAX> buffer;
  const ssize_t size = ::readlink(path.c_str(), buffer.data(), buffer.size());
  std::string target(buffer.data(), std::max<ssize_t>(size, 0));
  while (target.ends_with('/')) target.pop_back();
  if (target.ends_with('.')) target = resolved(path);  // `../..` names nothing by itself
  return target.substr(target.rfind('/') + 1);
}

bool exists(const std::string& path, int at) {
  // Not access(2), which ignores the capability that opens debugfs to us.
  struct stat status {};
  return ::fstatat(at, path.c_str(), &status, 0) == 0;
}

}  // namespace hca
