#include "collectors/kernel/watched_kernel.h"

namespace hca {

template <class Call>
std::invoke_result_t<Call> WatchedKernel::opening(Call call) {
  if (!shortage_) return failure(shortage_.error());
  auto result = call();
  if (!result && is_shortage(result.error().code)) shortage_ = system_failure(result.error().code);
  return result;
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

Result<FileStatus> WatchedKernel::status(const std::string& path) { return inner_.status(path); }

Result<std::string> WatchedKernel::link_target(const std::string& path) {
  return inner_.link_target(path);
}

Result<std::string> WatchedKernel::real_path(const std::string& path) {
  return inner_.real_path(path);
}

Result<uint64_t> WatchedKernel::file_system_magic(const std::string& path) {
  return inner_.file_system_magic(path);
}

Result<Datagrams> WatchedKernel::netlink(int protocol, std::string_view request) {
  return opening([&] { return inner_.netlink(protocol, request); });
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
  return opening([&] { return inner_.kernel_log(std::move(wanted)); });
}

Result<void> WatchedKernel::write(const std::string& path, std::string_view bytes) {
  return opening([&] { return inner_.write(path, bytes); });
}

Result<void> WatchedKernel::check_write(const std::string& path) {
  return opening([&] { return inner_.check_write(path); });
}

}  // namespace hca
