#pragma once

#include <cerrno>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/directory_entry.h"
#include "base/fd.h"
#include "base/result.h"

namespace hca {

// The error of netlink, ethtool and verbs where sysfs is a copied or simulated tree. They answer
// for the running kernel, and so would describe some other adapter.
inline constexpr int kNotThisKernel = EMEDIUMTYPE;

// The error, under replay, of a call that had not returned when the recording was written.
inline constexpr int kNeverReturned = EINPROGRESS;

inline bool is_shortage(int code) { return code == EMFILE || code == ENFILE; }

// A short file. The two descriptors only save time, and a Kernel is free to ignore them.
struct ShortFile {
  const std::string& directory;  // may be empty, if `name` is the whole path
  const std::string& name;
  const Fd* open_directory = nullptr;
  Fd* kept = nullptr;  // read from if it is open; otherwise the file is left open in it

  [[nodiscard]] std::string path() const {
    return directory.empty() ? name : directory + "/" + name;
  }
};

struct FileStatus {
  uint64_t inode = 0;
  uint64_t links = 0;
  uint64_t modified_nanoseconds = 0;
  bool is_directory = false;

  bool operator==(const FileStatus&) const = default;
};

// Gives the next datagram of a netlink reply, or the next record of the kernel log. It stays valid
// until the next call.
using Datagrams = std::function<Result<std::string_view>()>;

using RecordFilter = std::function<bool(std::string_view record)>;

// By the kernel's name for a type of verbs object: qp, mr and so on.
using ObjectCounts = std::map<std::string, uint64_t, std::less<>>;

// A management datagram, sent through one of this host's ports.
struct Mad {
  enum class Kind {
    kQueryPerformance,  // asks the port's own performance agent, at `lid`
    kClearPerformance,  // tells it to clear the counters in `select`
    kQueryNeighbor,     // asks the other end of the cable for its NodeInfo or NodeDescription
  };

  Kind kind;
  std::string device;
  uint32_t port;
  uint32_t attribute;
  uint32_t lid = 0;
  uint32_t select = 0;
};

// The one way to the host: everything that is read or written passes through here. Any call may
// block for as long as a driver likes. An error's message does not repeat the path. Thread-safe.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  // Makes exactly one read, since each can cost a firmware command, and returns part of `buffer`.
  // A file that fills the buffer is refused with EFBIG.
  virtual Result<std::string_view> read_once(const ShortFile& file, std::span<char> buffer) = 0;

  // Reads from `offset` to the end. More than `limit` bytes is refused with EFBIG.
  virtual Result<std::string> read_all(const std::string& path, size_t limit, size_t offset) = 0;

  // For ShortFile::open_directory. The descriptor may be empty even if the directory is there.
  virtual Result<Fd> open_directory(const std::string& path) = 0;

  // Sorted by name, without `.` and `..`.
  virtual Result<std::vector<DirectoryEntry>> list(const std::string& path) = 0;

  // These four open nothing.
  virtual Result<FileStatus> status(const std::string& path) = 0;
  virtual Result<std::string> link_target(const std::string& path) = 0;
  virtual Result<std::string> real_path(const std::string& path) = 0;
  virtual Result<uint64_t> file_system_magic(const std::string& path) = 0;

  // Sends one netlink message, and returns the source of the reply.
  virtual Result<Datagrams> netlink(int protocol, std::string_view request) = 0;

  // Runs one SIOCETHTOOL command, which holds the RTNL lock. `command` is its structure, and the
  // reply is that structure with `data_bytes` after it. A reply that needs more room gives EFAULT.
  virtual Result<std::string> ethtool(const std::string& interface, std::string_view command,
                                      size_t data_bytes) = 0;

  // The most objects of each type that a device allows. `index` is its netlink index.
  virtual Result<ObjectCounts> verbs_limits(const std::string& device, uint32_t index) = 0;

  // Returns the data of the reply.
  virtual Result<std::string> mad(const Mad& request) = 0;

  // The records in /dev/kmsg that `wanted` accepts, from the oldest on. The source gives EAGAIN
  // when it has caught up, and EPIPE where records were lost. It may be called again after either.
  virtual Result<Datagrams> kernel_log(RecordFilter wanted) = 0;

  // One write on a fresh descriptor. It creates nothing and follows no link.
  virtual Result<void> write(const std::string& path, std::string_view bytes) = 0;

  // Whether a write would be let through. It reads and writes nothing.
  virtual Result<void> check_write(const std::string& path) = 0;

  // A one-line file, trimmed.
  Result<std::string> read_text(const std::string& path);

  // Shorthands for things that are often missing, where the cause does not matter.
  bool exists(const std::string& path) { return status(path).has_value(); }
  std::string text_or_empty(const std::string& path) { return read_text(path).value_or(""); }
  std::vector<std::string> names_or_empty(const std::string& directory);
  std::string link_name(const std::string& path);  // the last component of the target
};

}  // namespace hca
