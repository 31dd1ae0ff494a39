#include "exporter/admin/journal.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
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
  while (!text.empty()) {
    const ssize_t written = ::write(file.get(), text.data(), text.size());
    if (written < 0) return system_failure(errno);
    text.remove_prefix(written);
  }
  if (::fsync(file.get()) != 0) return system_failure(errno);
  return {};
}

Result<void> replace_durably(int directory, const std::string& name, std::string_view text) {
  const std::string draft = name + ".new";
  auto result = write_durably(directory, draft, text);
  if (result && (::renameat(directory, draft.c_str(), directory, name.c_str()) != 0 ||
                 ::fsync(directory) != 0)) {
    result = system_failure(errno);
  }
  if (!result) ::unlinkat(directory, draft.c_str(), 0);
  return result;
}

bool is_deleted(const Fd& directory) {
  struct stat status {};
  return ::fstat(directory.get(), &status) != 0 || status.st_nlink == 0;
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

std::string Journal::file_name(std::string_view control, std::string_view directory) {
  const std::string_view last = directory.substr(directory.rfind('/') + 1);
  return std::string(kPrefix).append(control).append("-").append(last).append(kSuffix);
}

Result<void> Journal::create() const {
  std::error_code error;
  std::filesystem::create_directories(std::filesystem::path(directory_).parent_path(), error);
  if (::mkdir(directory_.c_str(), 0700) == 0 || errno == EEXIST) return {};
  return failure_in("cannot create path.state, " + directory_, system_failure(errno).value());
}

Result<bool> Journal::lock() {
  const std::scoped_lock guard(mutex_);
  if (lock_ && !is_deleted(lock_)) return false;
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
  std::vector<File> files;
  const auto entries = list_directory(directory_);
  if (!entries) {
    if (entries.error().code == ENOENT || entries.error().code == ENOTDIR) return files;
    return failure_in(directory_, entries.error());
  }
  for (const auto& [name, inode, kind] : *entries) {
    if (!name.starts_with(kPrefix) || !name.ends_with(kSuffix)) continue;
    const auto text = read_all(directory_ + "/" + name, kLargestEntry);
    if (!text && text.error().code == ENOENT) continue;  // its lease has just ended
    files.push_back({name, text.and_then(parse_journal_entry)});
  }
  return files;
}

Result<void> Journal::record(const JournalEntry& entry) {
  const Json json{{"version", kVersion},
                  {"control", entry.control},
                  {"directory", std::filesystem::absolute(entry.directory).string()},
                  {"device", entry.device}};
  const auto written = replace_durably(
      locked_directory().get(), file_name(entry.control, entry.directory), print(json) + "\n");
  if (!written) return failure_in("cannot write the journal in " + directory_, written.error());
  return {};
}

// Not synced: an entry that comes back after a power cut only disarms what is disarmed.
void Journal::remove(const std::string& name) {
  const std::scoped_lock guard(mutex_);
  if (lock_) ::unlinkat(lock_.get(), name.c_str(), 0);
}

}  // namespace hca
