// The `hfi1_contexts` collector: ctx_stats.
#include "collectors/discovery/debug_file.h"
#include "collectors/drivers/hfi1/hfi1.h"
#include "collectors/drivers/hfi1/text_formats.h"

namespace hca::hfi1 {
namespace {

constexpr Family kContextPackets{
    "rdma_hfi1_context_packets_total", Type::kCounter, "device context",
    "Verbs packets received on each of the kernel's receive contexts."};

// Read from its start, the file loses context 0 and makes the kernel log a complaint about the
// driver's iterator. Seeking to one byte past the header avoids both, and loses only a space.
constexpr size_t kPastHeader = std::string_view("Ctx:npkts\n").size() + 1;

class ContextsReader : public DebugReader {
 public:
  using DebugReader::DebugReader;

  void read(const Reading& /*reading*/, Batch& batch) override {
    for (const auto& [context, packets] :
         file_.records(batch, parse_context_line, DebugFile::kUsualLimit, kPastHeader)) {
      batch.add(kContextPackets, labels_.with("context", context), packets);
    }
    file_.require(batch);
  }

 private:
  DebugFile file_ = file("ctx_stats");
};

}  // namespace

Collector contexts_collector() {
  return {.name = "hfi1_contexts",
          .help = "Omni-Path verbs packets by receive context",
          .reach = Reach::kMemory,
          .omits_zeros = true,
          .debug_root = kRoot,
          .families = {&kContextPackets},
          .targets = debug_targets,
          .make_reader = make_reader<ContextsReader>};
}

}  // namespace hca::hfi1
