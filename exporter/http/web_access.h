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
  // With no path, everyone is let in over plain HTTP.
  static Result<std::unique_ptr<WebAccess>> open(const std::string& path, Log& log);

  // For Server::Options. Null without TLS.
  [[nodiscard]] TlsContext listener_context() const { return listener_context_; }

  // `handler`'s response with the file's headers, unless it needs a password or is over the rate.
  Response serve(const Request& request, const std::function<Response()>& handler);

 private:
  using Stamp = std::array<int64_t, 5>;

  WebAccess(std::string path, Log& log) : path_(std::move(path)), log_(log) {}

  Response serve_if_known(const BasicAuth::Users& users, const Request& request,
                          const std::function<Response()>& handler);
  static Stamp stamp_of(const std::string& path);
  std::shared_ptr<const WebConfig> current();
  void reload();
  Result<void> load();

  std::string path_;
  Log& log_;
  TlsContext listener_context_;
  BasicAuth passwords_;
  RateLimiter limiter_;
  std::mutex mutex_;
  std::map<std::string, Stamp> stamps_;
  std::string last_failure_;
  Periodic retry_{std::chrono::seconds(1)};
  std::shared_ptr<const WebConfig> config_ = std::make_shared<WebConfig>();
};

}  // namespace hca
