#pragma once

#include <atomic>

#include "collectors/kernel/kernel.h"

namespace hca {

// The kernel that we are running on. This folder makes every system call that reaches a driver.
class LiveKernel : public Kernel {
 public:
  explicit LiveKernel(std::string sysfs) : sysfs_(std::move(sysfs)) {}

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
  // Fails with kNotThisKernel unless `sysfs_` is a real mount.
  Result<void> expect_own_sysfs();

  std::string sysfs_;
  std::atomic<uint64_t> sysfs_magic_ = 0;  // 0 until it is known
};

}  // namespace hca
