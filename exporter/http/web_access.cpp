#include "exporter/http/web_access.h"

#include <sys/stat.h>

#include <algorithm>

namespace hca {
namespace {

Response too_many(std::string body) {
  return {.status = 429, .body = std::move(body), .headers = {{"Retry-After", "1"}}};
}

std::array<int64_t, 5> stamp_of(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return {};
  return {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

}  // namespace

Result<void> WebAccess::open(const std::string& path) {
  path_ = path;
  if (path.empty()) return {};
  return load().map([this] {
    if (config_->tls) listener_context_ = make_listener_context([this] { return current()->tls; });
  });
}

Response WebAccess::serve(const Request& request, const std::function<Response()>& handler) {
  const auto config = current();
  const auto refused = refusal(*config, request);
  Response response = refused ? *refused : handler();
  response.headers.insert(response.headers.end(), config->headers.begin(), config->headers.end());
  return response;
}

std::optional<Response> WebAccess::refusal(const WebConfig& config, const Request& request) {
  if (!is_within(config.rate_limit))
    return too_many("Too many requests: see rate_limit in web.config.file.\n");
  const auto verdict = passwords_.check(config.users, request.header("Authorization"));
  if (verdict == BasicAuth::Verdict::kAccepted) return std::nullopt;
  if (verdict == BasicAuth::Verdict::kBusy)
    return too_many("Too many passwords are being checked.\n");
  return Response{.status = 401,
                  .body = "A user name and password are needed.\n",
                  .headers = {{"WWW-Authenticate", "Basic realm=\"hca-exporter\""}}};
}

// A token bucket for all clients together.
bool WebAccess::is_within(const RateLimit& limit) {
  if (limit.interval.count() <= 0) return true;
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  spent_ = std::clamp(spent_ - (now - last_request_) / limit.interval, 0.0, limit.burst);
  last_request_ = now;
  if (spent_ + 1 > limit.burst) return false;
  ++spent_;
  return true;
}

std::shared_ptr<const WebConfig> WebAccess::current() {
  const std::scoped_lock lock(mutex_);
  const auto unchanged = [](const auto& file) { return stamp_of(file.first) == file.second; };
  // The cause of a failure may pass with no file changing, as a lack of descriptors does.
  if (std::ranges::all_of(stamps_, unchanged) && (last_failure_.empty() || !retry_.due()))
    return config_;
  const auto loaded = load();
  if (loaded) {
    last_failure_.clear();
    log_.info("web.config.file reloaded");
  } else if (std::exchange(last_failure_, loaded.error().message) != loaded.error().message) {
    log_.error("web.config.file not reloaded; keeping what it said before",
               {{"cause", last_failure_}});
  }
  return config_;
}

Result<void> WebAccess::load() {
  const bool first = stamps_.empty();
  stamps_.clear();
  auto config =
      load_web_config(path_, [this](const std::string& file) { stamps_[file] = stamp_of(file); });
  if (!config) return failure(config.error());
  if (!first && (config->tls == nullptr) != (config_->tls == nullptr)) {
    return failure("turning TLS on or off needs a restart");
  }
  // An editor that truncates the file before writing it must not open the door meanwhile.
  if (config->users.empty() && !config_->users.empty()) {
    return failure("turning basic auth off needs a restart");
  }
  for (const std::string& notice : config->notices) {
    if (std::ranges::count(config_->notices, notice) > 0) continue;
    log_.warn("a key of web.config.file does less than it says", {{"key", notice}});
  }
  config_ = std::make_shared<WebConfig>(std::move(*config));
  return {};
}

}  // namespace hca
