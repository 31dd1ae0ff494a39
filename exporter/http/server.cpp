#include "exporter/http/server.h"

#include <civetweb.h>
#include <fmt/format.h>
#include <pthread.h>

#include <latch>
#include <thread>

#include "exporter/http/sockets.h"

// In civetweb_build.c.
extern "C" int hca_finish_sending(const mg_connection* connection);

namespace hca {
namespace {

// How long a client may take over its headers, or stay silent, or not read.
constexpr Duration kClientTimeout = std::chrono::seconds(3);

// Closing a socket that holds unread input resets the connection, and a client that is still
// sending then never reads its reply. So the reply is ended first, and the rest is let in.
void let_client_finish(const mg_connection* connection) {
  discard_input(hca_finish_sending(connection), kClientTimeout);
}

void log_request(Log& log, const Request& request, const Response& response,
                 Clock::time_point started) {
  log.write(Log::Level::kDebug, "request",
            {{"peer", std::string(request.peer())},
             {"request", fmt::format("{} {}", request.method(), request.path().substr(0, 256))},
             {"status", std::to_string(response.status)},
             {"seconds", fmt::format("{:.4f}", to_seconds(Clock::now() - started))}});
}

}  // namespace

Result<void> check_room_for_threads(unsigned count) {
  // The size of the listeners' stacks, which then reuse those that glibc keeps of these.
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, size_t{1024} * 1024);
  std::latch counted(1);
  const auto wait = [](void* latch) -> void* {
    static_cast<std::latch*>(latch)->wait();
    return nullptr;
  };
  std::vector<pthread_t> started;
  started.reserve(count);
  pthread_t next{};
  while (started.size() < count && pthread_create(&next, &small, wait, &counted) == 0) {
    started.push_back(next);
  }
  counted.count_down();
  for (const pthread_t thread : started) pthread_join(thread, nullptr);
  pthread_attr_destroy(&small);
  if (started.size() == count) return {};
  return failure(fmt::format(
      "the task limit is too low: only {} of {} threads could start. Raise it by at least {}: it "
      "is TasksMax in systemd, the pids limit of a container, or `ulimit -u`",
      started.size(), count, count - started.size()));
}

Result<void> Server::start() {
  const NameValues settings{
      {"listening_ports", listening_ports(options_.addresses, options_.tls != nullptr)},
      {"num_threads", std::to_string(options_.threads)},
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
    *context = static_cast<Server*>(self)->options_.tls.get();
    return *context == nullptr ? 0 : 1;
  };
  context_ = mg_start(&callbacks, this, texts.data());
  if (context_ == nullptr) {
    const Error cause = why_unusable(options_.addresses);
    return failure(fmt::format("cannot listen on {}; choose another address with --{}",
                               cause.message, options_.address_flag),
                   cause.code);
  }
  std::vector<mg_server_port> bound(options_.addresses.size());
  mg_get_server_ports(context_, static_cast<int>(bound.size()), bound.data());
  for (size_t i = 0; i < bound.size(); ++i) {
    options_.addresses[i].port = static_cast<uint16_t>(bound[i].port);
  }
  return {};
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
    wake(options_.addresses.front());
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
  const Request request(connection);
  try {
    const auto started = Clock::now();
    const Response response = server.options_.handler(request);
    if (server.log_.wants(Log::Level::kDebug)) log_request(server.log_, request, response, started);
    send(connection, response);
  } catch (const std::exception& error) {
    server.log_.error("request failed", {{"cause", error.what()}});
    mg_send_http_error(connection, 500, "%s", "internal error");
  }
  --server.answering_;
  if (request.has_unread_body()) let_client_finish(connection);
  return 1;
}

int Server::on_error(mg_connection* connection, int status, const char* text) noexcept {
  const auto& server = *static_cast<Server*>(mg_get_user_data(mg_get_context(connection)));
  mg_set_user_connection_data(connection, nullptr);
  const auto& on_refused = server.options_.on_refused;
  send(connection, on_refused ? on_refused(Request(connection).peer(), status, text)
                              : Response{.status = status, .body = fmt::format("{}\n", text)});
  let_client_finish(connection);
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
