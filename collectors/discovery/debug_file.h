#pragma once

#include <array>
#include <cerrno>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/periodic.h"
#include "collectors/core/backoff.h"
#include "collectors/core/collector.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/lines.h"

namespace hca {

// One debugfs file, read again and again. It is closed after each read, because an open one pins
// the driver's module. A missing file gives nothing, quietly. One that fails or does not parse
// gives nothing, is reported in the batch, and is backed off from.
class DebugFile {
 public:
  static constexpr size_t kUsualLimit = size_t{1} << 20;

  // Room for one value. Old mlx5 drivers ignore the size of the buffer, and need 64 bytes.
  using ValueBuffer = std::array<char, 256>;

  DebugFile(Kernel& kernel, std::string directory, std::string name)
      : kernel_(&kernel), directory_(std::move(directory)), name_(std::move(name)) {}

  // Exactly one read. `parse` gives a Result<T>, and this an optional<T>. `at`, if given, is a
  // descriptor of the directory.
  template <class Parse>
  std::optional<ParsedBy<Parse>> read_once(Batch& batch, Parse parse, std::span<char> buffer,
                                           const Fd* at = nullptr) {
    if (skip(batch)) return std::nullopt;
    return settle(batch, kernel_->read_once({directory_, name_, at}, buffer).and_then(parse));
  }

  template <class Parse>
  std::optional<ParsedBy<Parse>> value(Batch& batch, Parse parse, const Fd* at = nullptr) {
    ValueBuffer buffer;
    return read_once(batch, parse, buffer, at);
  }

  // Reads from `offset` to the end, and refuses more than `limit` bytes.
  template <class Parse>
  std::optional<ParsedBy<Parse>> read_all(Batch& batch, Parse parse, size_t limit = kUsualLimit,
                                          size_t offset = 0) {
    if (skip(batch)) return std::nullopt;
    return settle(batch, kernel_->read_all(path(), limit, offset).and_then(parse));
  }

  // The same for a file of one record a line. Each garbled line is counted in the batch.
  template <class ParseLine>
  std::vector<ParsedBy<ParseLine>> records(Batch& batch, ParseLine parse_line,
                                           size_t limit = kUsualLimit, size_t offset = 0) {
    const auto parse = [&](std::string_view text) { return parse_lines(text, parse_line); };
    auto lines = read_all(batch, parse, limit, offset);
    if (!lines) return {};
    for (const Error& error : lines->errors) batch.read_error(path(), error);
    return std::move(lines->records);
  }

  // Call after reading a file that its collector cannot do without. If the file was missing, the
  // collector is absent; if locked down, unavailable.
  void require(Batch& batch) const;

  [[nodiscard]] std::string path() const { return directory_ + "/" + name_; }
  [[nodiscard]] bool failing() const { return backoff_.failing(); }
  [[nodiscard]] bool locked_down() const { return last_errno_ == EPERM; }

 private:
  template <class T>
  std::optional<T> settle(Batch& batch, Result<T> result) {
    if (!result) {
      failed(batch, result.error());
      return std::nullopt;
    }
    last_errno_ = 0;
    backoff_.succeeded();
    return std::move(*result);
  }

  bool skip(Batch& batch);
  void failed(Batch& batch, const Error& error);
  [[nodiscard]] Problem lockdown() const;

  Kernel* kernel_;
  std::string directory_;
  std::string name_;
  Backoff backoff_;
  Periodic lockdown_retry_{std::chrono::hours(1)};
  int last_errno_ = 0;
};

// What most readers of a debugfs directory keep. They inherit the constructor with `using`.
class DebugReader : public Reader {
 public:
  DebugReader(const Target& target, const ReaderContext& context)
      : context_(context), path_(target.path), labels_{{"device", target.device}} {}

 protected:
  [[nodiscard]] DebugFile file(std::string name) const {
    return {context_.kernel, path_, std::move(name)};
  }

  const ReaderContext& context_;
  std::string path_;
  Labels labels_;
};

// Reports a debugfs directory that could not be opened or listed, unless it is merely missing.
void report_debug_directory(Batch& batch, std::string path, const Error& error);

}  // namespace hca
