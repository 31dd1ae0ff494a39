// Preloaded into a program, this stands in for /dev/fwctl. It answers register reads from the files
// that firmware.py keeps under $SIMULATED_FWCTL, and writes each call to $FWCTL_LOG.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kInfo = 0x9a00, kCall = 0x9a01, kHeader = 16, kLongest = 4096 };

struct call {
  uint32_t size, scope, input_size, output_size;
  const uint8_t* input;
  uint8_t* output;
};

static int open_at(int directory, const char* path, int flags, int mode) {
  return (int)syscall(SYS_openat, directory, path, flags, mode);
}

static void note(const char* line) {
  const char* path = getenv("FWCTL_LOG");
  const int log = path ? open_at(AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT, 0644) : -1;
  if (log < 0) return;
  if (write(log, line, strlen(line)) < 0) abort();
  close(log);
}

// Returns the length of the file, or -1.
static int read_file(int directory, const char* name, char text[kLongest]) {
  const int file = open_at(directory, name, O_RDONLY, 0);
  if (file < 0) return -1;
  const int size = (int)read(file, text, kLongest - 1);
  close(file);
  text[size < 0 ? 0 : size] = 0;
  return size;
}

// mstlink looks for its database where Debian would have installed it.
static const char* moved(const char* path, char room[kLongest]) {
  const char* root = getenv("MSTFLINT_ROOT");
  if (!root || strncmp(path, "/usr/share/mstflint", 19) != 0) return path;
  snprintf(room, kLongest, "%s%s", root, path);
  return room;
}

int open(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int mode = va_arg(more, int);
  va_end(more);
  char room[kLongest];
  if (strncmp(path, "/dev/fwctl/", 11) != 0) return open_at(AT_FDCWD, moved(path, room), flags, mode);
  snprintf(room, sizeof room, "%s open %d\n", path + 11, flags & O_ACCMODE);
  note(room);
  snprintf(room, sizeof room, "%s/%s", getenv("SIMULATED_FWCTL"), path + 11);
  const int device = open_at(AT_FDCWD, room, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
  if (device < 0 || read_file(device, "open_errno", room) < 0) return device;
  close(device);
  errno = atoi(room);
  return -1;
}

int open64(const char* path, int flags, ...) __attribute__((alias("open")));

FILE* fopen(const char* path, const char* mode) {
  char room[kLongest];
  return fopen64(moved(path, room), mode);
}

static int answer(int device, const struct call* call) {
  char text[kLongest], name[32];
  if (read_file(device, "name", text) < 0 || call->input_size > kLongest / 3) return errno = ENODEV, -1;
  int length = (int)strcspn(text, "\n");
  length += sprintf(text + length, " scope %u ", call->scope);
  for (uint32_t i = 0; i < call->input_size; ++i) length += sprintf(text + length, "%02x", call->input[i]);
  strcpy(text + length, "\n");
  note(text);
  if (read_file(device, "call_errno", text) >= 0) return errno = atoi(text), -1;

  // The register, and for the two that have pages, the page.
  const uint8_t* asked = call->input + kHeader;
  const int id = call->input[10] << 8 | call->input[11];
  const int page = id == 0x5008 ? asked[3] & 0x3f : id == 0x5031 ? asked[7] | (asked[4] & 0x20) : 0;
  snprintf(name, sizeof name, "%04x-%02x", id, page);
  const int size = read_file(device, name, text) / 2;
  memset(call->output, 0, call->output_size);
  if (size <= 0 && !getenv("MSTFLINT_ROOT")) call->output[0] = 3;  // a bad parameter
  for (int i = 0; i < size && kHeader + i < (int)call->output_size; ++i) {
    sscanf(text + 2 * i, "%2hhx", call->output + kHeader + i);
  }
  return 0;
}

int ioctl(int device, unsigned long request, ...) {
  va_list more;
  va_start(more, request);
  void* argument = va_arg(more, void*);
  va_end(more);
  char text[kLongest];
  if (request == kCall) return answer(device, argument);
  if (request != kInfo) return (int)syscall(SYS_ioctl, device, request, argument);
  if (read_file(device, "type", text) < 0) return errno = ENODEV, -1;
  ((uint32_t*)argument)[2] = (uint32_t)atoi(text);
  return 0;
}
