// CivetWeb, compiled with only what the listeners use, and with the hooks that it lacks.
#define NO_CACHING
#define NO_CGI
#define NO_FILES
#define NO_SSL_DL
#define REENTRANT_TIME
#define USE_IPV6
// Enough to parse web.config.file, and too small for the kernel to back with a huge page.
#define USE_STACK_SIZE (1024 * 1024)

// In sockets.cpp.
#define accept hca_accept_client

// In message.cpp. The header comes first, or _FORTIFY_SOURCE would define the new name itself.
#define _GNU_SOURCE
#include <poll.h>
int hca_poll_until_deadline(struct pollfd* sockets, nfds_t count, int milliseconds);
#define poll hca_poll_until_deadline

#include "last_first.h"
#define pthread_cond_t struct last_first
#define pthread_cond_init(waiters, attributes) last_first_init(waiters)
#define pthread_cond_destroy(waiters) 0
#define pthread_cond_wait last_first_wait
#define pthread_cond_signal last_first_signal
#define pthread_cond_broadcast last_first_broadcast

#include <civetweb.c>

// Tells the client that the reply is complete, and returns the socket, which can still be read.
int hca_finish_sending(const struct mg_connection* connection) {
  if (connection->ssl != NULL) SSL_shutdown(connection->ssl);
  shutdown(connection->client.sock, SHUT_WR);
  return connection->client.sock;
}
