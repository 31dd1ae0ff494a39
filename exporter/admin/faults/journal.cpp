#include "exporter/admin/faults/journal.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "collectors/kernel/kernel.h"
#include "exporter/admin/json.h"

namespace hca {
namespace {

constexpr int kVersion = 1;
constexpr size_t kLargestEntry = 8192;
constexpr std::string_view kPrefix = "fault-";
constexpr std::string_view kSuffix = ".json";

Result<void> write_durably(int directory, const std::string& name, std::string_view text) {
  const Fd file(::openat(directory, name.c_str(),
                         O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!file) return system_failure(errno);
  if (auto written = write_whole(file.get(), text); !written) return written;
  if (::fsync(file.get()) != 0) return system_failure(errno);
  return {};
}

bool is_at(const Fd& directory, const std::string& path) {
  struct stat held {};
  struct stat found {};
  return ::fstat(directory.get(), &held) == 0 && ::stat(path.c_str(), &found) == 0 &&
         held.st_dev == found.st_dev && held.st_ino == found.st_ino;
}

template <class ReadFile>
Result<std::vector<Journal::File>> read_files(const std::string& directory,
                                              const Result<std::vector<DirectoryEntry>>& entries,
                                              ReadFile read_file) {
  std::vector<Journal::File> files;
  if (!entries) {
    if (entries.error().code == ENOENT || entries.error().code == ENOTDIR) return files;
    return failure_in(directory, entries.error());
  }
  for (const auto& [name, inode, kind] : *entries) {
    if (!name.starts_with(kPrefix) || !name.ends_with(kSuffix)) continue;
    const auto text = read_file((directory + "/").append(name));
    if (!text && text.error().code == ENOENT) continue;  // its lease has just ended
    files.push_back({name, text.and_then(parse_journal_entry)});
  }
  return files;
}

}  // namespace

Result<JournalEntry> parse_journal_entry(std::string_view text) {
  auto fields = parse_fields(text);
  if (!fields) return failure(fields.error());
  for (const char* name : {"version", "control", "directory", "device"}) fields->require(name);
  fields->integer("version", kVersion, kVersion);
  JournalEntry entry{fields->text("control").value_or(""), fields->text("directory").value_or(""),
                     fields->text("device").value_or("")};
  return fields->status().map([&] { return entry; });
}

Result<std::set<std::string>> devices_in_journal(Kernel& kernel, const std::string& directory) {
  const auto files = read_files(directory, kernel.list(directory), [&](const std::string& path) {
    return kernel.read_all(path, kLargestEntry, 0);
  });
  if (!files) return failure(files.error());
  std::set<std::string> devices;
  for (const auto& [name, entry] : *files) {
    if (!entry) return failure_in((directory + "/").append(name), entry.error());
    devices.insert(entry->device);
  }
  return devices;
}

std::string Journal::file_name(std::string_view control, std::string_view directory) {
  return std::string(kPrefix)
      .append(control)
      .append("-")
      .append(base_name(directory))
      .append(kSuffix);
}

Result<void> Journal::create() const {
  std::error_code error;
  std::filesystem::create_directories(std::filesystem::path(directory_).parent_path(), error);
  if (::mkdir(directory_.c_str(), 0700) == 0 || errno == EEXIST) return {};
  return failure_in("cannot create path.state, " + directory_, system_failure(errno).value());
}

Result<bool> Journal::lock() {
  const std::scoped_lock guard(mutex_);
  if (is_at(lock_, directory_)) return false;
  Fd directory(::open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (directory && ::flock(directory.get(), LOCK_EX | LOCK_NB) == 0) {
    lock_ = std::move(directory);
    return true;
  }
  if (errno == EWOULDBLOCK) {
    return refuse(Refusal::kBusy, "another hca-exporter holds the lock on " + directory_);
  }
  return failure_in("cannot lock path.state, " + directory_, system_failure(errno).value());
}

void Journal::unlock() {
  const std::scoped_lock guard(mutex_);
  lock_ = Fd();
}

// A copy, so that a slow disk under one entry does not hold up the others.
Fd Journal::locked_directory() {
  const std::scoped_lock guard(mutex_);
  return Fd(::fcntl(lock_.get(), F_DUPFD_CLOEXEC, 0));
}

Result<std::vector<Journal::File>> Journal::read() const {
  return read_files(directory_, list_directory(directory_),
                    [](const std::string& path) { return read_all(path, kLargestEntry); });
}

Result<void> Journal::write(const Fd& directory, const std::string& name,
                            std::string_view text) const {
  const int at = directory.get();
  const std::string draft = name + ".new";
  auto result = write_durably(at, draft, text);
  if (result && (::renameat(at, draft.c_str(), at, name.c_str()) != 0 || ::fsync(at) != 0)) {
    result = system_failure(errno);
  }
  if (result) return {};
  ::unlinkat(at, draft.c_str(), 0);
  return failure_in("cannot write the journal in " + directory_, result.error());
}

Result<void> Journal::record(const JournalEntry& entry) {
  const Json json{{"version", kVersion},
                  {"control", entry.control},
                  {"directory", std::filesystem::absolute(entry.directory).string()},
                  {"device", entry.device}};
  const std::string name = file_name(entry.control, entry.directory);
  const std::string text = json_line(json) + "\n";
  return write(locked_directory(), name, text).map([&] {
    const std::scoped_lock guard(mutex_);
    ours_[name] = text;
  });
}

bool Journal::has_ours() {
  const std::scoped_lock guard(mutex_);
  return !ours_.empty();
}

Result<void> Journal::restore() {
  const std::scoped_lock guard(mutex_);
  for (const auto& [name, text] : ours_) {
    if (auto written = write(lock_, name, text); !written) return written;
  }
  return {};
}

Result<void> Journal::check_writable() {
  const std::string name = "trial-" + std::to_string(::syscall(SYS_gettid));
  return write(locked_directory(), name, std::string(256, ' ')).map([&] { remove(name); });
}

// Not synced: an entry that comes back after a power cut only disarms what is disarmed.
void Journal::remove(const std::string& name) {
  const std::scoped_lock guard(mutex_);
  ours_.erase(name);
  if (lock_) ::unlinkat(lock_.get(), name.c_str(), 0);
}

}  // namespace hca
