#pragma once

#include "collectors/kernel/kernel.h"
#include "collectors/kernel/recording/recording.h"

namespace hca {

// What recording and replay share: it turns each call into a Question, and the KernelAnswer back
// into the call's result. So a new call needs one method here, and a row in redaction/redact.cpp.
// The spelling of questions and answers is a stored format. Nothing can be written through it.
class KeyedKernel : public Kernel {
 public:
  Result<std::string_view> read_once(const ShortFile& file, std::span<char> buffer) final;
  Result<std::string> read_all(const std::string& path, size_t limit, size_t offset) final;
  Result<Fd> open_directory(const std::string& path) final;
  Result<std::vector<DirectoryEntry>> list(const std::string& path) final;
  Result<FileStatus> status(const std::string& path) final;
  Result<std::string> link_target(const std::string& path) final;
  Result<std::string> real_path(const std::string& path) final;
  Result<uint64_t> file_system_magic(const std::string& path) final;
  Result<Datagrams> netlink(int protocol, std::string_view request) final;
  Result<std::string> ethtool(const std::string& interface, std::string_view command,
                              size_t data_bytes) final;
  Result<ObjectCounts> verbs_limits(const std::string& device, uint32_t index) final;
  Result<std::string> mad(const Mad& request) final;
  Result<Datagrams> kernel_log(RecordFilter wanted) final;
  Result<void> write(const std::string& path, std::string_view bytes) final;
  Result<void> check_write(const std::string& path) final;

 protected:
  using Parts = std::vector<std::string>;
  template <class T>
  using Call = std::function<Result<T>(Kernel& host)>;

  // `call` puts the same question to a kernel that has the answer.
  virtual Result<Parts> ask(const Question& question, const Call<Parts>& call) = 0;
  virtual Result<Datagrams> ask_stream(const Question& question, const Call<Datagrams>& call) = 0;

 private:
  Result<std::string> ask_bytes(const Question& question, const Call<std::string>& call);
};

}  // namespace hca
