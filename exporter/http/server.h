#pragma once

#include <atomic>
#include <functional>
#include <future>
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
  struct Options {
    std::vector<Address> addresses{};
    std::string_view address_flag{};  // named when an address cannot be used
    unsigned threads;
    TlsContext tls{};  // null for plain HTTP
    std::function<Response(const Request&)> handler{};
    // Answers what is refused before the handler sees it, such as oversized headers. Without it
    // the reply is the cause, as plain text.
    std::function<Response(std::string_view peer, int status, std::string_view cause)> on_refused{};
  };

  Server(Options options, Log& log) : options_(std::move(options)), log_(log) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  Result<void> start();

  // With the port that the kernel chose, where it was 0.
  [[nodiscard]] const std::vector<Address>& addresses() const { return options_.addresses; }

  // Closes the listening sockets, and returns whether every connection ended in time.
  // If not, the destructor would block.
  bool stop(Duration patience);

 private:
  void finish_replies_and_close();
  static int on_request(mg_connection* connection);
  static int on_error(mg_connection* connection, int status, const char* text) noexcept;
  static void on_close(const mg_connection* connection) noexcept;

  Options options_;
  Log& log_;
  std::atomic<int> answering_ = 0;
  mg_context* context_ = nullptr;
  std::future<void> stopped_;
};

// Fails, naming the limit, unless this many more threads can run at once. CivetWeb would not notice
// that its threads are missing.
Result<void> check_room_for_threads(unsigned count);

}  // namespace hca
