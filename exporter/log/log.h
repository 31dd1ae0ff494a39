#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/duration.h"

namespace hca {

// One line for each event, on standard error. Values are quoted, so outside text cannot forge a
// line. Logging never blocks: if nobody drains the pipe, the oldest waiting lines are dropped.
// Thread-safe.
class Log {
 public:
  using Fields = std::vector<std::pair<std::string_view, std::string>>;

  // An audit line is written whatever the level.
  enum class Level { kDebug, kInfo, kWarn, kError, kAudit };

  static constexpr size_t kMaxWaitingLines = 512;

  // `level` and `format` are the values of the log.* settings.
  Log(std::string_view level, std::string_view format);
  ~Log();

  void write(Level level, std::string_view message, const Fields& fields);
  void info(std::string_view text, const Fields& with = {}) { write(Level::kInfo, text, with); }
  void warn(std::string_view text, const Fields& with = {}) { write(Level::kWarn, text, with); }
  void error(std::string_view text, const Fields& with = {}) { write(Level::kError, text, with); }

  [[nodiscard]] bool wants(Level level) const { return level >= least_; }
  void keep_only_errors() { least_ = Level::kError; }

  [[nodiscard]] uint64_t dropped_lines() const;

  // Whether every line got out in time. If not, the destructor would block.
  bool drain(Duration patience);

 private:
  struct Queue;

  std::atomic<Level> least_;
  bool json_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace hca
