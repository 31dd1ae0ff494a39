#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/duration.h"
#include "base/result.h"

struct mg_connection;

namespace hca {

using NameValues = std::vector<std::pair<std::string, std::string>>;

// A request in progress. Its texts live until the handler returns.
class Request {
 public:
  explicit Request(mg_connection* connection) : connection_(connection) {}

  [[nodiscard]] std::string_view method() const;
  // Decoded and cleaned of `..` and `//`. Guard and route on this one string.
  [[nodiscard]] std::string_view path() const;
  [[nodiscard]] std::string_view peer() const;
  // Every header of that name, joined by commas.
  [[nodiscard]] std::string header(std::string_view name) const;
  [[nodiscard]] NameValues query() const;

  // Refuses a body over `limit` with EFBIG, and one that is cut short or slower than `patience`
  // with another code. Call it only once the caller is authenticated.
  [[nodiscard]] Result<std::string> read_body(size_t limit, Duration patience) const;
  [[nodiscard]] bool has_unread_body() const;

 private:
  mg_connection* connection_;
  mutable bool body_read_ = false;
};

struct Response {
  int status = 200;
  std::string body{};
  std::string_view content_type = "text/plain; charset=utf-8";
  NameValues headers{};
};

// Writes the response, without its body for HEAD. A client that reads too slowly gets only a part.
void send(mg_connection* connection, const Response& response);

}  // namespace hca
