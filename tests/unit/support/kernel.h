#pragma once

#include "collectors/core/catalog.h"
#include "collectors/core/collector.h"
#include "collectors/core/descriptor_budget.h"
#include "collectors/drivers/table.h"
#include "collectors/kernel/live/live_kernel.h"

namespace hca::testing {

// Files are real, so that a Tree can stand for sysfs. Any other call that a test has not taken over
// fails with kNotThisKernel.
class FakeKernel : public LiveKernel {
 public:
  FakeKernel() : LiveKernel("") {}

  void serve(KernelRequest request) override {
    if (!std::visit([this](auto* call) { return this->take_over(*call); }, request))
      LiveKernel::serve(request);
  }

  std::function<Result<Datagrams>(std::string_view request)> on_netlink;
  std::function<Result<std::string>(std::string_view command, size_t data_bytes)> on_ethtool;
  std::function<Result<ObjectCounts>()> on_verbs;
  std::function<Result<std::string>(const Mad&)> on_mad;
  std::optional<uint64_t> magic;

 private:
  static bool take_over(const auto& /*call*/) { return false; }

  bool take_over(KernelCall<request::Netlink>& call) const {
    if (on_netlink) call.result = on_netlink(call.asked.message);
    return on_netlink != nullptr;
  }

  bool take_over(KernelCall<request::Ethtool>& call) const {
    if (on_ethtool) call.result = on_ethtool(call.asked.command, call.asked.data_bytes);
    return on_ethtool != nullptr;
  }

  bool take_over(KernelCall<request::VerbsLimits>& call) const {
    if (on_verbs) call.result = on_verbs();
    return on_verbs != nullptr;
  }

  bool take_over(KernelCall<Mad>& call) const {
    if (on_mad) call.result = on_mad(call.asked);
    return on_mad != nullptr;
  }

  bool take_over(KernelCall<request::FileSystem>& call) const {
    if (magic) call.result = *magic;
    return magic.has_value();
  }
};

// All that a reader needs around it.
struct Surroundings {
  explicit Surroundings(size_t open_files = 16) : descriptors(open_files) {
    host.drivers = driver_table();
  }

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
