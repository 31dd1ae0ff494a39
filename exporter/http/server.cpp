#include "exporter/http/server.h"

#include <arpa/inet.h>
#include <civetweb.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <thread>

#include "base/fd.h"

namespace hca {
namespace {

sockaddr_in socket_address(const Address& address) {
  sockaddr_in result{};
  result.sin_family = AF_INET;
  result.sin_port = htons(address.port);
  ::inet_pton(AF_INET, address.host.c_str(), &result.sin_addr);
  return result;
}

// CivetWeb says only that it could not listen, so bind once more to learn why.
Error why_unusable(const Address& address) {
  const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  const sockaddr_in where = socket_address(address);
  const bool usable =
      socket && ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where) == 0;
  return usable ? Error{0, "the server did not start"} : system_failure(errno).value();
}

// The listener sleeps for two seconds at a time unless someone connects.
void wake(const Address& address) {
  const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_in where = socket_address(address);
  (void)::connect(socket.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where);
}

// A client that is still sending when the socket closes gets a reset, and never reads the reply.
// Only an authenticated one is ever told that its body is too large.
void discard_body(mg_connection* connection) {
  const auto give_up = Clock::now() + Server::kClientTimeout;
  std::array<char, 4096> chunk{};
  while (Clock::now() < give_up && mg_read(connection, chunk.data(), chunk.size()) > 0) {
  }
}

void log_request(Log& log, const Request& request, const Response& response,
                 Clock::time_point started) {
  log.debug("request",
            {{"peer", std::string(request.peer())},
             {"request", fmt::format("{} {}", request.method(), request.path().substr(0, 256))},
             {"status", std::to_string(response.status)},
             {"seconds", fmt::format("{:.4f}", to_seconds(Clock::now() - started))}});
}

// Clients must not take the descriptors that a read or a disarm needs, so the highest numbers are
// kept from them. A copy of a descriptor gets the lowest number that is free.
bool has_room_for_client(int listener) {
  constexpr rlim_t kKeptFromClients = 64;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const Fd next(::fcntl(listener, F_DUPFD_CLOEXEC, 0));
  return next && next.get() + std::min(kKeptFromClients, limit.rlim_cur / 2) < limit.rlim_cur;
}

}  // namespace

Result<std::unique_ptr<Server>> Server::start(const Options& options, Handler handler, Log& log) {
  std::unique_ptr<Server> server(new Server(options, std::move(handler), log));
  const NameValues settings{
      {"listening_ports", options.address.text() + (options.tls ? "s" : "")},
      {"num_threads", std::to_string(options.threads)},
      {"request_timeout_ms", std::to_string(kClientTimeout.count())},
      {"tcp_nodelay", "1"},
      {"access_control_allow_origin", ""},
      {"enable_auth_domain_check", "no"},  // or it drops `GET http://host:port/metrics`
  };
  std::vector<const char*> texts;
  for (const auto& [name, value] : settings)
    texts.insert(texts.end(), {name.c_str(), value.c_str()});
  texts.push_back(nullptr);

  mg_callbacks callbacks{};
  // CivetWeb's own handlers match paths loosely, so all routing is ours.
  callbacks.begin_request = on_request;
  callbacks.http_error = on_error;
  // A connection has user data for as long as it is unanswered.
  callbacks.init_connection = [](const mg_connection* connection, void** unanswered) {
    *unanswered = mg_get_context(connection);
    return 0;
  };
  callbacks.connection_close = on_close;
  callbacks.external_ssl_ctx = [](void** context, void* self) {
    *context = static_cast<Server*>(self)->tls_.get();
    return *context == nullptr ? 0 : 1;
  };
  server->context_ = mg_start(&callbacks, server.get(), texts.data());
  if (server->context_ == nullptr) {
    const Error cause = why_unusable(options.address);
    return failure(fmt::format("cannot listen on {}: {}; choose another address with --{}",
                               options.address.text(), cause.message, options.address_flag),
                   cause.code);
  }
  mg_server_port bound{};
  mg_get_server_ports(server->context_, 1, &bound);
  server->address_.port = static_cast<uint16_t>(bound.port);
  return server;
}

Server::~Server() {
  while (!stop(std::chrono::seconds(1))) {
  }
}

bool Server::stop(Duration patience) {
  if (context_ == nullptr) return true;
  if (!stopped_.valid())
    stopped_ = std::async(std::launch::async, &Server::finish_replies_and_close, this);
  const auto deadline = Clock::now() + patience;
  while (stopped_.wait_for(Duration(5)) != std::future_status::ready) {
    if (Clock::now() >= deadline) return false;
    wake(address_);
  }
  return true;
}

// Once mg_stop has begun, nothing more is sent.
void Server::finish_replies_and_close() {
  const auto give_up = Clock::now() + Duration(250);
  while (answering_ > 0 && Clock::now() < give_up) std::this_thread::sleep_for(Duration(1));
  mg_stop(context_);
}

int Server::on_request(mg_connection* connection) {
  Server& server = *static_cast<Server*>(mg_get_request_info(connection)->user_data);
  // Otherwise CivetWeb holds the thread to drain a body that we refused.
  mg_disable_connection_keep_alive(connection);
  mg_set_user_connection_data(connection, nullptr);
  ++server.answering_;
  try {
    const Request request(connection);
    const auto started = Clock::now();
    const Response response = server.handler_(request);
    if (server.log_.wants_debug()) log_request(server.log_, request, response, started);
    send(connection, response);
    if (response.status == 413) discard_body(connection);
  } catch (const std::exception& error) {
    server.log_.error("request failed", {{"cause", error.what()}});
    mg_send_http_error(connection, 500, "%s", "internal error");
  }
  --server.answering_;
  return 1;
}

int Server::on_error(mg_connection* connection, int status, const char* text) noexcept {
  const auto& server = *static_cast<Server*>(mg_get_user_data(mg_get_context(connection)));
  mg_set_user_connection_data(connection, nullptr);
  send(connection, server.on_refused_
                       ? server.on_refused_(Request(connection).peer(), status, text)
                       : Response{.status = status, .body = fmt::format("{}\n", text)});
  return 0;
}

// CivetWeb would hang up without a word on `OPTIONS *`, or on a URL that names another port.
void Server::on_close(const mg_connection* connection) noexcept {
  auto* writable = const_cast<mg_connection*>(connection);
  if (mg_get_user_connection_data(connection) != nullptr && !Request(writable).method().empty()) {
    on_error(writable, 400, "the request's target is not a path on this listener");
  }
}

}  // namespace hca

// CivetWeb's accept(). It calls it again at once when it fails, which would take a whole core for
// as long as descriptors or memory are short. The client waits meanwhile.
extern "C" int hca_accept_client(int listener, sockaddr* peer, socklen_t* size) {
  const int client =
      hca::has_room_for_client(listener) ? ::accept4(listener, peer, size, SOCK_CLOEXEC) : -1;
  if (client < 0) std::this_thread::sleep_for(hca::Duration(20));
  return client;
}
