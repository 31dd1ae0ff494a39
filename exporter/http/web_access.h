#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/periodic.h"
#include "exporter/http/web_config.h"
#include "exporter/log/log.h"

namespace hca {

// web.config.file in force. It is loaded again when it or a file that it names has changed; if that
// fails, what was loaded last stays, and it is tried again each second. Thread-safe.
class WebAccess {
 public:
  explicit WebAccess(Log& log) : log_(log) {}

  // Call it once, first. With no path, everyone is let in over plain HTTP.
  Result<void> open(const std::string& path);

  // For Server::Options. Null without TLS.
  [[nodiscard]] TlsContext listener_context() const { return listener_context_; }

  // `handler`'s response with the file's headers, unless it needs a password or is over the rate.
  Response serve(const Request& request, const std::function<Response()>& handler);

 private:
  std::optional<Response> refusal(const WebConfig& config, const Request& request);
  bool is_within(const RateLimit& limit);
  std::shared_ptr<const WebConfig> current();
  Result<void> load();

  std::string path_;
  Log& log_;
  TlsContext listener_context_;
  BasicAuth passwords_;
  std::mutex mutex_;
  double spent_ = 0;  // of the burst, as at the last request
  Clock::time_point last_request_;
  std::map<std::string, std::array<int64_t, 5>> stamps_;  // by the path of each file that was read
  std::string last_failure_;
  Periodic retry_{std::chrono::seconds(1)};
  std::shared_ptr<const WebConfig> config_ = std::make_shared<WebConfig>();
};

}  // namespace hca
