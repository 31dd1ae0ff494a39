#pragma once

#include <utility>

#include "collectors/kernel/kernel.h"

namespace hca {

// One reader's view of a Kernel. Once a call has failed for lack of descriptors, every later one
// that would open or read something fails too, so that the reader cannot settle on another source
// in place of the one that it could not open. Not thread-safe.
class WatchedKernel : public Kernel {
 public:
  explicit WatchedKernel(Kernel& inner) : inner_(inner) {}

  // Fails if there has been a shortage since the last call, and lets reads through again.
  Result<void> end_shortage() { return std::exchange(shortage_, {}); }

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

  Kernel& inner_;
  Result<void> shortage_;
};

}  // namespace hca
