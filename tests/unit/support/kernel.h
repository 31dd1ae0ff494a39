#pragma once

#include "collectors/core/catalog.h"
#include "collectors/core/collector.h"
#include "collectors/core/descriptor_budget.h"
#include "collectors/kernel/live/live_kernel.h"

namespace hca::testing {

// Files are real, so that a Tree can stand for sysfs. Any other call that a test has not taken over
// fails with kNotThisKernel.
class FakeKernel : public LiveKernel {
 public:
  FakeKernel() : LiveKernel("") {}

  Result<Datagrams> netlink(int protocol, std::string_view request) override {
    return on_netlink ? on_netlink(request) : LiveKernel::netlink(protocol, request);
  }

  Result<std::string> ethtool(const std::string& interface, std::string_view command,
                              size_t data_bytes) override {
    return on_ethtool ? on_ethtool(command, data_bytes)
                      : LiveKernel::ethtool(interface, command, data_bytes);
  }

  Result<ObjectCounts> verbs_limits(const std::string& device, uint32_t index) override {
    return on_verbs ? on_verbs() : LiveKernel::verbs_limits(device, index);
  }

  Result<uint64_t> file_system_magic(const std::string& path) override {
    return magic ? *magic : LiveKernel::file_system_magic(path);
  }

  std::function<Result<Datagrams>(std::string_view request)> on_netlink;
  std::function<Result<std::string>(std::string_view command, size_t data_bytes)> on_ethtool;
  std::function<Result<ObjectCounts>()> on_verbs;
  std::optional<uint64_t> magic;
};

// All that a reader needs around it.
struct Surroundings {
  explicit Surroundings(size_t open_files = 16) : descriptors(open_files) {}

  Batch read(Reader& reader) {
    Batch batch;
    reader.read({host, kernel}, batch);
    return batch;
  }

  Host host;
  Settings settings;
  Catalog catalog;
  DescriptorBudget descriptors;
  FakeKernel kernel;
  ReaderContext context{settings, catalog, descriptors, kernel};
};

}  // namespace hca::testing
