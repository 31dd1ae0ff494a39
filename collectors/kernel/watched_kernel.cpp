#include "collectors/kernel/watched_kernel.h"

#include <algorithm>
#include <utility>

namespace hca {

Result<void> WatchedKernel::end_breakdown() {
  if (breakdown_ == 0) return {};
  return system_failure(std::exchange(breakdown_, 0));
}

Clock::duration WatchedKernel::longest_call_since(Clock::time_point start) const {
  const Clock::duration ended = long_call_ended_.load() > start ? long_call_.load() : Duration(0);
  return std::max(ended, Clock::now() - last_call());
}

// A call is taken to last until the next begins. It matters to scrapes up to twice its own length,
// so it is forgotten after that long.
void WatchedKernel::note_call() {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const auto now = Clock::now();
  const Clock::duration lasted = now - last_call_.load(kRelaxed);
  const Clock::duration longest = long_call_.load(kRelaxed);
  last_call_.store(now, kRelaxed);
  if (lasted < longest && now - long_call_ended_.load(kRelaxed) < 2 * longest) return;
  long_call_.store(lasted, kRelaxed);
  long_call_ended_.store(now, kRelaxed);
}

template <class Call>
std::invoke_result_t<Call> WatchedKernel::timed(Call call) {
  note_call();
  auto result = call();
  const int code = result ? 0 : result.error().code;
  if (is_shortage(code) || code == kNeverReturned) breakdown_ = code;
  return result;
}

template <class Call>
std::invoke_result_t<Call> WatchedKernel::opening(Call call) {
  if (breakdown_ != 0) return system_failure(breakdown_);
  return timed(call);
}

Result<Datagrams> WatchedKernel::watched(Result<Datagrams> datagrams) {
  if (!datagrams) return datagrams;
  return [this, next = std::move(*datagrams)] { return timed(next); };
}

Result<std::string_view> WatchedKernel::read_once(const ShortFile& file, std::span<char> buffer) {
  return opening([&] { return inner_.read_once(file, buffer); });
}

Result<std::string> WatchedKernel::read_all(const std::string& path, size_t limit, size_t offset) {
  return opening([&] { return inner_.read_all(path, limit, offset); });
}

Result<Fd> WatchedKernel::open_directory(const std::string& path) {
  return opening([&] { return inner_.open_directory(path); });
}

Result<std::vector<DirectoryEntry>> WatchedKernel::list(const std::string& path) {
  return opening([&] { return inner_.list(path); });
}

Result<FileStatus> WatchedKernel::status(const std::string& path) {
  return timed([&] { return inner_.status(path); });
}

Result<std::string> WatchedKernel::link_target(const std::string& path) {
  return timed([&] { return inner_.link_target(path); });
}

Result<std::string> WatchedKernel::real_path(const std::string& path) {
  return timed([&] { return inner_.real_path(path); });
}

Result<uint64_t> WatchedKernel::file_system_magic(const std::string& path) {
  return timed([&] { return inner_.file_system_magic(path); });
}

Result<Datagrams> WatchedKernel::netlink(int protocol, std::string_view request) {
  return watched(opening([&] { return inner_.netlink(protocol, request); }));
}

Result<std::string> WatchedKernel::ethtool(const std::string& interface, std::string_view command,
                                           size_t data_bytes) {
  return opening([&] { return inner_.ethtool(interface, command, data_bytes); });
}

Result<ObjectCounts> WatchedKernel::verbs_limits(const std::string& device, uint32_t index) {
  return opening([&] { return inner_.verbs_limits(device, index); });
}

Result<std::string> WatchedKernel::mad(const Mad& request) {
  return opening([&] { return inner_.mad(request); });
}

Result<Datagrams> WatchedKernel::kernel_log(RecordFilter wanted) {
  return watched(opening([&] { return inner_.kernel_log(std::move(wanted)); }));
}

Result<void> WatchedKernel::write(const std::string& path, std::string_view bytes) {
  return opening([&] { return inner_.write(path, bytes); });
}

Result<void> WatchedKernel::check_write(const std::string& path) {
  return opening([&] { return inner_.check_write(path); });
}

}  // namespace hca
