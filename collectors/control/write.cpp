#include "collectors/control/write.h"

#include <sys/syscall.h>

#include <array>
#include <cerrno>

#include "base/files.h"
#include "base/text.h"

namespace hca {
namespace {

std::string_view hint(int code) {
  switch (code) {
    case EACCES:
      return " (writing needs CAP_DAC_OVERRIDE)";
    case EROFS:
      return " (the service's sandbox must leave this path writable)";
    case EPERM:
      return " (kernel lockdown forbids writes to debugfs)";
    default:
      return "";
  }
}

tl::unexpected<Error> cannot_write(const std::string& path, int code) {
  return failure("cannot write " + path + ": " + std::generic_category().message(code) +
                     std::string(hint(code)),
                 code);
}

Result<void> check_writable(const std::string& path) {
  // The system call itself: where it is missing, libc's stand-in overlooks capabilities.
  if (::syscall(SYS_faccessat2, AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 && errno != ENOSYS) {
    return cannot_write(path, errno);
  }
  // Lockdown shows only at an open, where it refuses a writable file even for reading.
  // Never read it: for hfi1's `opcodes` that can corrupt kernel memory.
  const auto file = open_file(path);
  if (!file && file.error().code == EPERM) return cannot_write(path, EPERM);
  return {};
}

Result<void> write_line(const std::string& path, const std::string& value) {
  const Fd fd(::open(path.c_str(), O_WRONLY | O_TRUNC | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC));
  if (!fd) return cannot_write(path, errno);
  const std::string line = value + "\n";
  const ssize_t written = ::write(fd.get(), line.data(), line.size());
  if (written < 0) return cannot_write(path, errno);
  if (static_cast<size_t>(written) != line.size()) return cannot_write(path, EIO);
  return {};
}

}  // namespace

Step write_step(const std::string& path, const std::string& value) {
  return {.destination = path,
          .value = value,
          .check = [path] { return check_writable(path); },
          .run = [path, value] { return write_line(path, value); }};
}

Step verified_write_step(const std::string& path, const std::string& value) {
  Step step = write_step(path, value);
  step.run = [path, value] {
    return write_line(path, value).and_then([&] { return expect_value(path, value); });
  };
  return step;
}

Result<std::string> read_value(const std::string& path) {
  std::array<char, 128> buffer{};
  const auto text = read_once(path, buffer);
  if (!text) return failure_in("cannot read " + path, text.error());
  return std::string(trim(*text));
}

Result<void> expect_value(const std::string& path, const std::string& value) {
  const auto found = read_value(path);
  if (!found) return failure(found.error());
  if (*found == value) return {};
  return failure(path + " reads " + in_quotes(*found) + " after " + value + " was written");
}

std::function<Readings()> counter_reader(std::string root, std::vector<std::string> names,
                                         Result<uint64_t> (*parse)(std::string_view)) {
  return [root = std::move(root), names = std::move(names), parse] {
    Readings readings;
    for (const std::string& name : names) {
      if (const auto value = read_value(root + name).and_then(parse)) readings[name] = *value;
    }
    return readings;
  };
}

}  // namespace hca
