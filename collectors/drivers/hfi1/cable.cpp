// The `hfi1_cable` collector: the driver's cached copy of the cable's memory. The raw i2c and qsfp
// files beside it are never touched, since opening one locks the cable's bus.
#include "model/families/cable.h"

#include "collectors/discovery/debug_file.h"
#include "collectors/drivers/hfi1/hfi1.h"
#include "collectors/drivers/hfi1/text_formats.h"
#include "collectors/kernel/kernel.h"

namespace hca::hfi1 {
namespace {

constexpr Family kInfo{"rdma_hfi1_cable_info",
                       Type::kInfo,
                       "device port vendor part_number serial_number",
                       "The cable that is plugged in.",
                       Profile::kMinimal,
                       CounterKind::kNone,
                       "",
                       "",
                       &family::kTransceiverInfo};

class CableReader : public DebugReader {
 public:
  using DebugReader::DebugReader;

  void read(const Reading& reading, Batch& batch) override {
    if (!reading.kernel.exists(path_ + "/tx_opcode_stats")) {
      return batch.fail({Reason::kNotApplicable, file_.path(),
                         "left unread: a driver this old may sleep where it must not",
                         "use a newer hfi1 driver, one that has tx_opcode_stats"});
    }
    std::array<char, 8192> buffer;
    if (const auto cable = file_.read_once(batch, parse_cable, buffer).value_or(std::nullopt)) {
      const Labels labels = labels_.with("port", "1")
                                .with("vendor", cable->vendor)
                                .with("part_number", cable->part_number)
                                .with("serial_number", cable->serial_number);
      batch.add(kInfo, labels, 1);
    }
    file_.require(batch);
  }

 private:
  DebugFile file_ = file("qsfp_dump1");
};

}  // namespace

Collector cable_collector() {
  return {.name = "hfi1_cable",
          .help = "Vendor, part and serial number of Omni-Path cables",
          .reach = Reach::kMemory,
          .debug_root = kRoot,
          .families = {&kInfo},
          .targets = debug_targets,
          .make_reader = make_reader<CableReader>};
}

}  // namespace hca::hfi1
