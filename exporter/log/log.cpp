#include "exporter/log/log.h"

#include <spdlog/async.h>
#include <spdlog/fmt/chrono.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/files.h"

namespace hca {
namespace {

// In the order of Log::Level.
constexpr auto kLevelNames =
    std::to_array<std::string_view>({"debug", "info", "warn", "error", "info"});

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

struct Log::Queue {
  std::atomic<uint64_t> queued = 0;
  std::shared_ptr<CountingSink> sink = std::make_shared<CountingSink>();
  std::shared_ptr<spdlog::details::thread_pool> pool =
      std::make_shared<spdlog::details::thread_pool>(kMaxWaitingLines, 1);
  std::shared_ptr<spdlog::logger> logger = std::make_shared<spdlog::async_logger>(
      "", sink, pool, spdlog::async_overflow_policy::overrun_oldest);
};

Log::Log(std::string_view level, std::string_view format)
    : least_(static_cast<Level>(std::ranges::find(kLevelNames, level) - kLevelNames.begin())),
      json_(format == "json"),
      queue_(std::make_unique<Queue>()) {}

Log::~Log() = default;

void Log::write(Level level, std::string_view message, const Fields& fields) {
  if (!wants(level)) return;
  Fields all{{"time", timestamp()},
             {"level", std::string(kLevelNames.at(static_cast<size_t>(level)))},
             {"msg", std::string(message)}};
  all.insert(all.end(), fields.begin(), fields.end());
  std::string line;
  for (const auto& [key, value] : all) {
    line += json_ ? fmt::format("{}{}:{}", line.empty() ? '{' : ',', json_string(key),
                                json_string(value))
                  : fmt::format("{}{}={}", line.empty() ? "" : " ", key, logfmt_value(value));
  }
  line += json_ ? "}\n" : "\n";
  ++queue_->queued;
  queue_->logger->log(spdlog::level::info, spdlog::string_view_t(line));
}

uint64_t Log::dropped_lines() const {
  return queue_->pool->overrun_counter() + queue_->sink->refused;
}

bool Log::drain(Duration patience) {
  const auto drained = [this] { return queue_->sink->written + dropped_lines() >= queue_->queued; };
  const auto deadline = Clock::now() + patience;
  while (!drained() && Clock::now() < deadline) std::this_thread::sleep_for(Duration(1));
  return drained();
}

}  // namespace hca
