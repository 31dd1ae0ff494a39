#include "exporter/http/server.h"

#include <arpa/inet.h>
#include <civetweb.h>
#include <fmt/format.h>

#include <cerrno>

#include "collectors/kernel/fd.h"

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

}  // namespace

Result<std::unique_ptr<Server>> Server::start(const Options& options, Handler handler, Log& log) {
  std::unique_ptr<Server> server(new Server(options, std::move(handler), log));
  const NameValues settings{
      {"listening_ports", options.address.text() + (options.tls ? "s" : "")},
      {"num_threads", std::to_string(options.threads)},
      {"request_timeout_ms", std::to_string(kClientTimeout.count())},
      {"tcp_nodelay", "1"},
      {"access_control_allow_origin", ""},
  };
  std::vector<const char*> texts;
  for (const auto& [name, value] : settings)
    texts.insert(texts.end(), {name.c_str(), value.c_str()});
  texts.push_back(nullptr);

  mg_callbacks callbacks{};
  // CivetWeb's own handlers match paths loosely, so all routing is ours.
  callbacks.begin_request = on_request;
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
  if (!stopped_.valid()) stopped_ = std::async(std::launch::async, mg_stop, context_);
  const auto deadline = Clock::now() + patience;
  while (stopped_.wait_for(Duration(5)) != std::future_status::ready) {
    if (Clock::now() >= deadline) return false;
    wake(address_);
  }
  return true;
}

int Server::on_request(mg_connection* connection) {
  Server& server = *static_cast<Server*>(mg_get_request_info(connection)->user_data);
  // Otherwise CivetWeb holds the thread to drain a body that we refused.
  mg_disable_connection_keep_alive(connection);
  try {
    send(connection, server.handler_(Request(connection)));
  } catch (const std::exception& error) {
    server.log_.error("request failed", {{"cause", error.what()}});
    mg_send_http_error(connection, 500, "%s", "internal error");
  }
  return 1;
}

}  // namespace hca
