#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "exporter/config/address.h"
#include "exporter/http/message.h"
#include "exporter/http/tls.h"
#include "exporter/log/log.h"

struct mg_context;

namespace hca {

// One listener on CivetWeb, with a thread for each connection that it serves at once.
class Server {
 public:
  using Handler = std::function<Response(const Request&)>;

  struct Options {
    std::vector<Address> addresses{};
    std::string_view address_flag{};  // named when an address cannot be used
    unsigned threads;
    TlsContext tls{};  // null for plain HTTP
    // Answers what is refused before the handler sees it, such as oversized headers. Without it
    // the reply is the cause, as plain text.
    std::function<Response(std::string_view peer, int status, std::string_view cause)> on_refused{};
  };

  // How long a client may take over its headers, or stay silent, or not read.
  static constexpr Duration kClientTimeout = std::chrono::seconds(3);

  static Result<std::unique_ptr<Server>> start(const Options& options, Handler handler, Log& log);

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // With the port that the kernel chose, where it was 0.
  [[nodiscard]] const std::vector<Address>& addresses() const { return addresses_; }

  // Closes the listening sockets, and returns whether every connection ended in time.
  // If not, the destructor would block.
  bool stop(Duration patience);

 private:
  Server(const Options& options, Handler handler, Log& log)
      : addresses_(options.addresses),
        tls_(options.tls),
        on_refused_(options.on_refused),
        handler_(std::move(handler)),
        log_(log) {}

  void finish_replies_and_close();
  static int on_request(mg_connection* connection);
  static int on_error(mg_connection* connection, int status, const char* text) noexcept;
  static void on_close(const mg_connection* connection) noexcept;

  std::vector<Address> addresses_;
  TlsContext tls_;
  decltype(Options::on_refused) on_refused_;
  Handler handler_;
  Log& log_;
  std::atomic<int> answering_ = 0;
  mg_context* context_ = nullptr;
  std::future<void> stopped_;
};

}  // namespace hca
