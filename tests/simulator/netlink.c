// Preloaded into the exporter, this stands in for libmnl's sockets. A request's reply is the file
// under $SIMULATED_NETLINK that is named by its protocol and its bytes, so none reaches the kernel.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

struct mnl_socket {
  int protocol;
  FILE* reply;
};

// The exporter asks netlink only about a tree that is a sysfs.
int statfs(const char* path, struct statfs* found) {
  const int status = (int)syscall(SYS_statfs, path, found);
  if (status == 0 && strcmp(path, getenv("SIMULATED_SYSFS")) == 0) found->f_type = SYSFS_MAGIC;
  return status;
}

struct mnl_socket* mnl_socket_open2(int protocol, int flags) {
  struct mnl_socket* socket = calloc(1, sizeof *socket);
  if (socket) socket->protocol = protocol;
  return socket;
}

ssize_t mnl_socket_sendto(struct mnl_socket* socket, const unsigned char* request, size_t size) {
  char path[4096];
  size_t end = snprintf(path, sizeof path, "%s/%d-", getenv("SIMULATED_NETLINK"), socket->protocol);
  if (end + 2 * size >= sizeof path) return errno = EMSGSIZE, -1;
  for (size_t i = 0; i < size; ++i) end += sprintf(path + end, "%02x", request[i]);
  socket->reply = fopen(path, "rb");
  if (!socket->reply) return errno = EOPNOTSUPP, -1;
  return (ssize_t)size;
}

ssize_t mnl_socket_recvfrom(struct mnl_socket* socket, void* buffer, size_t room) {
  const size_t size = fread(buffer, 1, room, socket->reply);
  if (size == 0) return errno = EAGAIN, -1;
  return (ssize_t)size;
}

int mnl_socket_close(struct mnl_socket* socket) {
  if (socket->reply) fclose(socket->reply);
  free(socket);
  return 0;
}
