#pragma once

#include <string>

#include "base/fd.h"
#include "base/result.h"
#include "exporter/history/format.h"

namespace hca {

// One file in the history's folder. The daemon and the commands that change it take turns by its
// lock, and whoever only reads it needs none. Any call may block for as long as the disk does.
class Store {
 public:
  // Anyone may read the events, and only the daemon's user the workloads.
  enum class File { kEvents, kWorkloads };

  explicit Store(const std::string& state_directory, File file = File::kEvents);

  [[nodiscard]] std::string path() const { return folder_ + "/" + name_; }

  // No file is an empty history.
  Result<ParsedHistory> load();
  // Whether someone else has written since this store last read or wrote.
  [[nodiscard]] bool has_changed() const { return stamp_now() != stamp_; }
  // Removes the file, and the damaged ones that were set aside.
  Result<void> remove();

  // The rest need the lock, which is held until the descriptor is closed. It makes the folder.
  Result<Fd> lock();
  // Whether the file must be replaced rather than appended to: it is missing or has grown long.
  [[nodiscard]] bool needs_replacing() const;
  Result<void> append(std::string_view lines);
  Result<void> replace(std::string_view whole);
  // Keeps the file under another name, which it returns.
  Result<std::string> set_aside(std::string_view why);

  // The daemon holds this mark for as long as it watches the host, and stores what it sees.
  void mark_watched();
  void unmark_watched() { watched_ = Fd(); }
  [[nodiscard]] bool is_watched() const;

 private:
  struct Stamp {
    uint64_t inode = 0, size = 0, modified = 0;
    bool operator==(const Stamp&) const = default;
  };

  [[nodiscard]] Stamp stamp_now() const;
  [[nodiscard]] Result<Fd> open_to_write(const std::string& file, int flags, mode_t mode) const;

  std::string folder_;
  std::string name_;
  mode_t mode_;
  Stamp stamp_;
  size_t size_when_whole_ = 0;
  Fd watched_;
};

}  // namespace hca
