#include <fcntl.h>

#include <array>
#include <memory>

#include "collectors/kernel/live/live_kernel.h"

namespace hca {
namespace {

struct OpenLog {
  Fd file;
  std::array<char, 8192> record;  // the longest that any kernel writes
};

// A flood of other messages can come as fast as we read. What is left waits for the next call.
constexpr int kMostSkipped = 200'000;

}  // namespace

Result<Datagrams> request::Log::live(LiveKernel& kernel) const {
  if (auto own = kernel.expect_own_sysfs(); !own) return failure(own.error());
  const auto log = std::make_shared<OpenLog>();
  log->file = Fd(::open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  // systemd's ProtectKernelLogs puts a dead device in its place.
  if (!log->file) return system_failure(errno == ENXIO ? EACCES : errno);
  return [log, accepts = wanted]() -> Result<std::string_view> {
    for (int skipped = 0; skipped < kMostSkipped; ++skipped) {
      const ssize_t size = ::read(log->file.get(), log->record.data(), log->record.size());
      // The kernel's log has no end, but /dev/null mounted in its place has.
      if (size <= 0) return system_failure(size < 0 ? errno : EACCES);
      const std::string_view record(log->record.data(), size);
      if (accepts(record)) return record;
    }
    return system_failure(EAGAIN);
  };
}

}  // namespace hca
