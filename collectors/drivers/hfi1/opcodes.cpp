// The `hfi1_opcodes` collector: opcode_stats and tx_opcode_stats.
#include "collectors/discovery/debug_file.h"
#include "collectors/drivers/hfi1/hfi1.h"
#include "collectors/drivers/hfi1/opcode_names.h"
#include "collectors/drivers/hfi1/text_formats.h"

namespace hca::hfi1 {
namespace {

constexpr Family kPackets{"rdma_hfi1_opcode_packets_total", Type::kCounter,
                          "device direction opcode name",
                          "Verbs packets by opcode. PSM and OPX traffic is not counted."};
constexpr Family kBytes{"rdma_hfi1_opcode_bytes_total", Type::kCounter,
                        "device direction opcode name",
                        "Verbs bytes by opcode, with headers, and 8 more for each packet sent."};

class OpcodesReader : public DebugReader {
 public:
  using DebugReader::DebugReader;

  void read(const Reading& /*reading*/, Batch& batch) override {
    receive_.read(batch);
    transmit_.read(batch);
    if (batch.samples().empty()) receive_.file.require(batch);
  }

 private:
  struct Direction {
    DebugFile file;
    OpcodeLabels labels;

    void read(Batch& batch) {
      for (const OpcodeTraffic& traffic : file.records(batch, parse_opcode_line)) {
        batch.add(kPackets, labels.of(traffic.opcode), traffic.packets);
        batch.add(kBytes, labels.of(traffic.opcode), traffic.bytes);
      }
    }
  };

  Direction receive_{file("opcode_stats"), {labels_, "receive"}};
  Direction transmit_{file("tx_opcode_stats"), {labels_, "transmit"}};
};

}  // namespace

Collector opcodes_collector() {
  return {.name = "hfi1_opcodes",
          .help = "Omni-Path verbs packets and bytes by opcode",
          .reach = Reach::kMemory,
          .omits_zeros = true,
          .debug_root = kRoot,
          .settings = {&kDeviceMap},
          .families = {&kPackets, &kBytes},
          .targets = debug_targets,
          .make_reader = make_reader<OpcodesReader>};
}

}  // namespace hca::hfi1
