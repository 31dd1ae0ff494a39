// The `hfi1_qps` collector: qp_stats, summed by transport and state.
#include <map>

#include "collectors/hfi1/hfi1_collectors.h"
#include "collectors/hfi1/targets.h"
#include "collectors/hfi1/text_formats.h"
#include "collectors/kernel/debug_file.h"

namespace hca::hfi1 {
namespace {

constexpr std::string_view kLabels = "device transport state";
constexpr Family kQps{"rdma_hfi1_qps", Type::kGauge, kLabels,
                      "Queue pairs that have left the RESET state."};
constexpr Family kBusy{"rdma_hfi1_qps_busy", Type::kGauge, kLabels,
                       "Queue pairs with unfinished sends."};
constexpr Family kUsed{"rdma_hfi1_send_queue_used_entries", Type::kGauge, kLabels,
                       "Work requests waiting in these queue pairs' send queues."};
constexpr Family kSize{"rdma_hfi1_send_queue_entries", Type::kGauge, kLabels,
                       "Size of these queue pairs' send queues, summed."};

struct Group {
  uint64_t qps = 0;
  uint64_t busy = 0;
  std::optional<SendQueue> send_queues = SendQueue{0, 0};  // unknown if any one of them is

  void add(const Qp& qp) {
    ++qps;
    busy += qp.busy ? 1 : 0;
    if (!qp.send_queue || !send_queues) return send_queues.reset();
    send_queues->used += qp.send_queue->used;
    send_queues->size += qp.send_queue->size;
  }
};

class QpsReader : public Reader {
 public:
  QpsReader(const Target& target, const ReaderContext& context)
      : file_(context.kernel, target.path, "qp_stats"), labels_{{"device", target.device}} {}

  void read(const Reading& /*reading*/, Batch& batch) override {
    std::map<std::pair<std::string_view, std::string_view>, Group> groups;
    for (const Qp& qp : file_.records(batch, parse_qp_line, kListLimit)) {
      groups[{qp.transport, qp.state}].add(qp);
    }
    for (const auto& [key, group] : groups) {
      const Labels labels = labels_.with("transport", key.first).with("state", key.second);
      batch.add(kQps, labels, group.qps);
      batch.add(kBusy, labels, group.busy);
      if (const auto& queues = group.send_queues) {
        batch.add(kUsed, labels, queues->used);
        batch.add(kSize, labels, queues->size);
      }
    }
    file_.require(batch);
  }

 private:
  DebugFile file_;
  Labels labels_;
};

}  // namespace

Collector qps_collector() {
  // It reads only memory, but can take seconds, so it must not go ahead of the ports and counters.
  return {.name = "hfi1_qps",
          .help = "Omni-Path queue pairs by transport and state; slow where there are many",
          .enabled_by_default = false,
          .debug_root = kHfi1Root,
          .families = {&kQps, &kBusy, &kUsed, &kSize},
          .targets = hfi1_targets,
          .make_reader = make_reader<QpsReader>};
}

}  // namespace hca::hfi1
