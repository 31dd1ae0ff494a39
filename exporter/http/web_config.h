#pragma once

#include <functional>
#include <string>
#include <vector>

#include "exporter/http/basic_auth.h"
#include "exporter/http/message.h"
#include "exporter/http/tls.h"

namespace hca {

// One request for each `interval`, and up to `burst` at once. With no interval there is no limit.
struct RateLimit {
  std::chrono::duration<double> interval{};
  double burst = 0;
};

// What a file in the format of Prometheus's exporter-toolkit asks for.
struct WebConfig {
  TlsContext tls;  // null for plain HTTP
  BasicAuth::Users users;
  NameValues headers;
  RateLimit rate_limit;
  std::vector<std::string> notices;  // what is accepted, but does less than it says
};

// `about_to_read` is told of the file, and of each that it names.
Result<WebConfig> load_web_config(const std::string& path,
                                  const std::function<void(const std::string&)>& about_to_read);

}  // namespace hca
