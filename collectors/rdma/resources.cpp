#include "collectors/rdma/resources.h"

#include "collectors/rdma/live_host.h"

namespace hca {
namespace {

constexpr Family kResources{"rdma_device_resources", Type::kGauge, "device type",
                            "Verbs objects that exist now: ctx, pd, cq, qp, mr, srq and cm_id."};
constexpr Family kLimit{"rdma_device_resource_limit", Type::kGauge, "device type",
                        "The most verbs objects of a type that the device allows."};

}  // namespace

ResourcesReader::ResourcesReader(const Target& target, const ReaderContext& /*context*/,
                                 NetlinkTransport transport, QueryLimits query)
    : device_(target.device),
      labels_{{"device", device_}},
      netlink_(device_, std::move(transport)),
      query_limits_(std::move(query)) {}

void ResourcesReader::read(const Host& /*host*/, Batch& batch) {
  const auto counts = netlink_.counts();
  if (!counts) return batch.fail(netlink_.explain("object counts", counts.error()));
  for (const auto& [type, count] : *counts)
    batch.add(kResources, labels_.with("type", type), count);
  add_limits(batch);
}

void ResourcesReader::add_limits(Batch& batch) {
  // They never change, but the device node may come later than the device.
  if (!limits_ && limits_retry_.due()) {
    limits_ = netlink_.index().and_then([&](uint32_t at) { return query_limits_(device_, at); });
  }
  if (limits_) {
    for (const auto& [type, limit] : *limits_) batch.add(kLimit, labels_.with("type", type), limit);
    return;
  }
  Problem problem = problem_from("resource limits of " + device_, limits_.error());
  problem.fix =
      "install ibverbs-providers, load ib_uverbs, and let the exporter open "
      "/dev/infiniband/uverbs*";
  batch.note(std::move(problem));
}

Collector resources_collector() {
  return {.name = "resources",
          .help = "Verbs objects in use on each adapter, and their limits",
          .families = {&kResources, &kLimit},
          .targets = live_adapters,
          .make_reader = make_reader<ResourcesReader>};
}

}  // namespace hca
