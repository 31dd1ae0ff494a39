#pragma once

#include <functional>
#include <string>

#include "base/periodic.h"
#include "collectors/core/collector.h"
#include "collectors/kernel/rdma_netlink.h"
#include "collectors/kernel/verbs.h"

namespace hca {

Collector resources_collector();

class ResourcesReader : public Reader {
 public:
  using QueryLimits = std::function<decltype(query_limits)>;

  ResourcesReader(const Target& target, const ReaderContext& context,
                  NetlinkTransport transport = ask_kernel, QueryLimits query = query_limits);

  void read(const Host& host, Batch& batch) override;

 private:
  void add_limits(Batch& batch);

  std::string device_;
  Labels labels_;
  RdmaNetlink netlink_;
  QueryLimits query_limits_;
  Result<ObjectCounts> limits_ = failure("not asked yet");
  Periodic limits_retry_;
};

}  // namespace hca
