#pragma once

#include <atomic>

#include "base/duration.h"
#include "collectors/kernel/kernel.h"

namespace hca {

// One reader's view of a Kernel. It notes when each call begins, which tells a slow read from a
// stuck one. And once a call has failed for lack of descriptors, every later one that would open or
// read something fails too, so that the reader cannot settle on another source in place of the one
// that it could not open. One thread makes the calls, and any may ask about their timing.
class WatchedKernel : public Kernel {
 public:
  explicit WatchedKernel(Kernel& inner) : inner_(inner) {}

  // Fails if calls have been failed in that way since it was last asked, and ends that.
  Result<void> end_breakdown();

  // Call when a read begins.
  void start(Clock::time_point now) { last_call_ = now; }

  // These two are meaningful only during a read. The longest may be the one that is under way.
  [[nodiscard]] Clock::time_point last_call() const { return last_call_; }
  [[nodiscard]] Clock::duration longest_call_since(Clock::time_point start) const;

  Result<std::string_view> read_once(const ShortFile& file, std::span<char> buffer) override;
  Result<std::string> read_all(const std::string& path, size_t limit, size_t offset) override;
  Result<Fd> open_directory(const std::string& path) override;
  Result<std::vector<DirectoryEntry>> list(const std::string& path) override;
  Result<FileStatus> status(const std::string& path) override;
  Result<std::string> link_target(const std::string& path) override;
  Result<std::string> real_path(const std::string& path) override;
  Result<uint64_t> file_system_magic(const std::string& path) override;
  Result<Datagrams> netlink(int protocol, std::string_view request) override;
  Result<std::string> ethtool(const std::string& interface, std::string_view command,
                              size_t data_bytes) override;
  Result<ObjectCounts> verbs_limits(const std::string& device, uint32_t index) override;
  Result<std::string> mad(const Mad& request) override;
  Result<Datagrams> kernel_log(RecordFilter wanted) override;
  Result<void> write(const std::string& path, std::string_view bytes) override;
  Result<void> check_write(const std::string& path) override;

 private:
  template <class Call>
  std::invoke_result_t<Call> opening(Call call);

  template <class Call>
  std::invoke_result_t<Call> timed(Call call);
  Result<Datagrams> watched(Result<Datagrams> datagrams);
  void note_call();

  Kernel& inner_;
  int breakdown_ = 0;  // its errno
  std::atomic<Clock::time_point> last_call_;
  std::atomic<Clock::duration> long_call_{};
  std::atomic<Clock::time_point> long_call_ended_;
};

}  // namespace hca
