#pragma once

#include <array>
#include <cstdint>

#include "collectors/core/collector.h"
#include "collectors/kernel/backoff.h"
#include "collectors/kernel/rdma_netlink.h"

namespace hca {

Collector workloads_collector();

class WorkloadsReader : public Reader {
 public:
  WorkloadsReader(const Target& target, const ReaderContext& context,
                  NetlinkTransport transport = ask_kernel);

  void read(const Host& host, Batch& batch) override;

 private:
  bool may_list(const ObjectType& type, const ObjectCounts& counts, Batch& batch) const;

  std::string device_;
  RdmaNetlink netlink_;
  uint64_t max_workloads_;
  uint64_t max_qps_;
  std::array<Backoff, kObjectTypes.size()> backoffs_;
};

}  // namespace hca
