#pragma once

#include <fcntl.h>

#include <cerrno>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.h"
#include "base/result.h"

namespace hca {

inline bool is_shortage(int code) { return code == EMFILE || code == ENFILE; }

// Tells whether this thread has failed to open a file for lack of descriptors since it was made.
// Whatever was concluded meanwhile, such as that a file is missing, says nothing about the kernel.
class ShortageWatch {
 public:
  ShortageWatch();
  [[nodiscard]] Result<void> check() const;

 private:
  uint64_t before_;
};

// Paths are relative to the directory `at`. An error's message does not repeat the path.

Result<Fd> open_file(const std::string& path, int at = AT_FDCWD);

// A handle for `at`; it cannot be read or listed itself.
Result<Fd> open_directory(const std::string& path, int at = AT_FDCWD);

// Open, exactly one read, close: for files where every read costs a firmware command.
// A file that fills the buffer is refused with EFBIG.
Result<std::string_view> read_once(const std::string& path, std::span<char> buffer,
                                   int at = AT_FDCWD);

// A short file's text, trimmed, for files that fail in the ordinary course of things.
std::string text_or_empty(const std::string& path);

// Reads to the end of the file, from `offset`. More than `limit` bytes is refused with EFBIG.
Result<std::string> read_all(const std::string& path, size_t limit, off_t offset = 0,
                             int at = AT_FDCWD);

enum class EntryKind { kFile, kDirectory, kLink };

struct DirectoryEntry {
  std::string name;
  uint64_t inode;
  EntryKind kind;
};

// Sorted by name, without `.` and `..`.
Result<std::vector<DirectoryEntry>> list_directory(const std::string& path, int at = AT_FDCWD);

// With every link followed. Empty if that leads nowhere.
std::string resolved(const std::string& path);

// The last component of a link's target, which need not exist. Empty if it is not a link.
std::string link_name(const std::string& path);

// Opens nothing.
bool exists(const std::string& path, int at = AT_FDCWD);

}  // namespace hca
