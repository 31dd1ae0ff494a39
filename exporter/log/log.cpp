#include "exporter/log/log.h"

#include <spdlog/async.h>
#include <spdlog/fmt/chrono.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/files.h"

namespace hca {
namespace {

// Lines arrive already formatted. Counting them tells when the queue has drained.
class CountingSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  std::atomic<uint64_t> written = 0;
  std::atomic<uint64_t> refused = 0;  // by a full disk or a closed pipe

 private:
  void sink_it_(const spdlog::details::log_msg& line) override {
    const std::string_view text(line.payload.data(), line.payload.size());
    ++(write_whole(STDERR_FILENO, text) ? written : refused);
  }
  void flush_() override {}
};

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string logfmt_value(std::string_view text) {
  const auto plain = [](char c) {
    return c > ' ' && c < 0x7f && c != '"' && c != '=' && c != '\\';
  };
  return !text.empty() && std::ranges::all_of(text, plain) ? std::string(text) : json_string(text);
}

std::string timestamp() {
  const auto now = std::chrono::system_clock::now();
  const auto milliseconds = std::chrono::duration_cast<Duration>(now.time_since_epoch()).count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(now), milliseconds % 1000);
}

}  // namespace

class Log::Writer {
 public:
  Writer(const std::string& level, bool json) : json_(json) {
    logger_->set_level(spdlog::level::from_str(level));
  }

  void write(spdlog::level::level_enum level, std::string_view level_name, std::string_view message,
             const Fields& fields) {
    if (!wants(level)) return;
    std::string line;
    const auto append = [&](std::string_view key, std::string_view value) {
      if (json_) {
        line +=
            fmt::format("{}{}:{}", line.empty() ? '{' : ',', json_string(key), json_string(value));
      } else {
        line += fmt::format("{}{}={}", line.empty() ? "" : " ", key, logfmt_value(value));
      }
    };
    append("time", timestamp());
    append("level", level_name);
    append("msg", message);
    for (const auto& [key, value] : fields) append(key, value);
    line += json_ ? "}\n" : "\n";
    ++queued_;
    logger_->log(level, spdlog::string_view_t(line));
  }

  [[nodiscard]] bool wants(spdlog::level::level_enum level) const {
    return logger_->should_log(level);
  }
  void set_level(spdlog::level::level_enum level) { logger_->set_level(level); }

  [[nodiscard]] uint64_t dropped() const { return queue_->overrun_counter() + sink_->refused; }
  [[nodiscard]] bool drained() const { return sink_->written + dropped() >= queued_; }

 private:
  bool json_;
  std::atomic<uint64_t> queued_ = 0;
  std::shared_ptr<CountingSink> sink_ = std::make_shared<CountingSink>();
  std::shared_ptr<spdlog::details::thread_pool> queue_ =
      std::make_shared<spdlog::details::thread_pool>(kMaxWaitingLines, 1);
  std::shared_ptr<spdlog::logger> logger_ = std::make_shared<spdlog::async_logger>(
      "", sink_, queue_, spdlog::async_overflow_policy::overrun_oldest);
};

Log::Log(const std::string& level, std::string_view format)
    : writer_(std::make_unique<Writer>(level, format == "json")) {}

Log::~Log() = default;

void Log::debug(std::string_view message, const Fields& fields) {
  writer_->write(spdlog::level::debug, "debug", message, fields);
}

void Log::info(std::string_view message, const Fields& fields) {
  writer_->write(spdlog::level::info, "info", message, fields);
}

void Log::warn(std::string_view message, const Fields& fields) {
  writer_->write(spdlog::level::warn, "warn", message, fields);
}

void Log::error(std::string_view message, const Fields& fields) {
  writer_->write(spdlog::level::err, "error", message, fields);
}

void Log::audit(std::string_view message, const Fields& fields) {
  writer_->write(spdlog::level::critical, "info", message, fields);
}

bool Log::wants_debug() const { return writer_->wants(spdlog::level::debug); }

void Log::keep_only_errors() { writer_->set_level(spdlog::level::err); }

uint64_t Log::dropped_lines() const { return writer_->dropped(); }

bool Log::drain(Duration patience) {
  const auto deadline = Clock::now() + patience;
  while (!writer_->drained() && Clock::now() < deadline) std::this_thread::sleep_for(Duration(1));
  return writer_->drained();
}

}  // namespace hca
