#include "exporter/history/store.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "base/duration.h"
#include "base/files.h"

namespace hca {
namespace {

constexpr mode_t kPublicFolder = 0755;
constexpr mode_t kPublicFile = 0644;
constexpr mode_t kPrivateFile = 0600;
constexpr size_t kMostAppended = size_t{512} * 1024;

// What root makes in the daemon's folder has to be the daemon's. The umask must not hide it.
void hand_over(int fd, const std::string& like, mode_t mode) {
  if (struct stat owner{}; geteuid() == 0 && stat(like.c_str(), &owner) == 0) {
    std::ignore = fchown(fd, owner.st_uid, owner.st_gid);
  }
  fchmod(fd, mode);
}

Fd open_folder(const std::string& path, int flags = 0) {
  return Fd(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags));
}

Result<void> make_folder(const std::string& path) {
  if (exists(path)) return {};
  const std::string parent = path.substr(0, path.rfind('/'));
  if (parent != path && !parent.empty()) {
    if (auto made = make_folder(parent); !made) return made;
  }
  if (mkdir(path.c_str(), kPublicFolder) != 0)
    return errno == EEXIST ? Result<void>() : system_failure(errno);
  hand_over(open_folder(path).get(), parent, kPublicFolder);
  return {};
}

}  // namespace

Store::Store(const std::string& state_directory, File file)
    : folder_(state_directory + "/history"),
      name_(file == File::kEvents ? "events.log" : "workloads.log"),
      mode_(file == File::kEvents ? kPublicFile : kPrivateFile) {}

Store::Stamp Store::stamp_now() const {
  struct stat file {};
  if (stat(path().c_str(), &file) != 0) return {};
  return {file.st_ino, static_cast<uint64_t>(file.st_size),
          static_cast<uint64_t>(file.st_mtim.tv_nsec)};
}

Result<ParsedHistory> Store::load() {
  stamp_ = stamp_now();
  size_when_whole_ = 0;
  const auto text = read_all(path(), kLongestHistory);
  if (text) return parse_history(*text);
  const int code = text.error().code;
  if (code == ENOENT || code == ENOTDIR) return {};
  if (code == EFBIG) return ParsedHistory{.history = {}, .bad_lines = 1};
  return failure(text.error());
}

Result<void> Store::remove() {
  const auto entries = list_directory(folder_);
  const Fd folder = open_folder(folder_, O_NOFOLLOW);
  if (!entries || !folder) return {};
  for (const DirectoryEntry& entry : *entries) {
    const bool is_ours = entry.name == name_ || entry.name.starts_with(name_ + ".damaged-");
    if (is_ours && unlinkat(folder.get(), entry.name.c_str(), 0) != 0) return system_failure(errno);
  }
  return {};
}

// The folder may be another user's, so no link in it is followed, and no file with a second name
// is written.
Result<Fd> Store::open_to_write(const std::string& file, int flags, mode_t mode) const {
  const Fd folder = open_folder(folder_, O_NOFOLLOW);
  if (!folder) return system_failure(errno);
  Fd fd(openat(folder.get(), file.c_str(), flags | O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
               mode));
  struct stat status {};
  if (!fd || fstat(fd.get(), &status) != 0) return system_failure(errno);
  if (!S_ISREG(status.st_mode) || status.st_nlink != 1)
    return failure(file + " is no plain file", EINVAL);
  if ((flags & O_CREAT) != 0) hand_over(fd.get(), folder_, mode);
  return fd;
}

Result<Fd> Store::lock() {
  auto fd =
      make_folder(folder_).and_then([&] { return open_to_write("lock", O_CREAT, kPrivateFile); });
  const auto give_up = Clock::now() + std::chrono::seconds(3);
  while (fd && flock(fd->get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return system_failure(errno);
    if (Clock::now() > give_up) return failure("another process keeps it locked", EBUSY);
    std::this_thread::sleep_for(Duration(5));
  }
  return fd;
}

bool Store::needs_replacing() const {
  return stamp_.size == 0 || stamp_.size > size_when_whole_ + kMostAppended;
}

Result<void> Store::append(std::string_view lines) {
  const auto fd = open_to_write(name_, O_APPEND, mode_);
  auto written = fd ? write_whole(fd->get(), lines) : failure(fd.error());
  stamp_ = stamp_now();
  return written;
}

Result<void> Store::replace(std::string_view whole) {
  const std::string draft = folder_ + "/draft";
  unlink(draft.c_str());
  const auto fd = open_to_write("draft", O_CREAT | O_EXCL, mode_);
  auto written = fd ? write_whole(fd->get(), whole) : failure(fd.error());
  if (written && (fsync(fd->get()) != 0 || rename(draft.c_str(), path().c_str()) != 0))
    written = system_failure(errno);
  if (written) {
    stamp_ = stamp_now();
    size_when_whole_ = whole.size();
  } else {
    unlink(draft.c_str());
  }
  return written;
}

Result<std::string> Store::set_aside(std::string_view why) {
  for (unsigned number = 1;; ++number) {
    const std::string name = fmt::format("{}.{}-{}", path(), why, number);
    if (exists(name)) continue;
    if (rename(path().c_str(), name.c_str()) != 0) return system_failure(errno);
    stamp_ = {};
    return name;
  }
}

// A shared lock on the folder, which any reader can ask about and none can keep from the daemon.
void Store::mark_watched() {
  if (watched_) return;
  watched_ = open_folder(folder_);
  struct flock shared {};
  shared.l_type = F_RDLCK;
  fcntl(watched_.get(), F_OFD_SETLK, &shared);
}

bool Store::is_watched() const {
  struct flock wanted {};
  wanted.l_type = F_WRLCK;
  return fcntl(open_folder(folder_).get(), F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
}

}  // namespace hca
