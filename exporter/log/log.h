#pragma once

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

  static constexpr size_t kMaxWaitingLines = 512;

  // `level` and `format` are the values of the log.* settings.
  Log(const std::string& level, std::string_view format);
  ~Log();

  void debug(std::string_view message, const Fields& fields = {});
  void info(std::string_view message, const Fields& fields = {});
  void warn(std::string_view message, const Fields& fields = {});
  void error(std::string_view message, const Fields& fields = {});

  // Written at every log level.
  void audit(std::string_view message, const Fields& fields);

  [[nodiscard]] bool wants_debug() const;
  void keep_only_errors();

  [[nodiscard]] uint64_t dropped_lines() const;

  // Whether every line got out in time. If not, the destructor would block.
  bool drain(Duration patience);

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace hca
