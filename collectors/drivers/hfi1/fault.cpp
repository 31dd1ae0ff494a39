// The `hfi1_fault` collector: the settings and results of fault injection. It must never open
// fault/opcodes: reading that file while its set is empty corrupts kernel memory.
#include "collectors/discovery/debug_file.h"
#include "collectors/drivers/hfi1/hfi1.h"
#include "collectors/drivers/hfi1/opcode_names.h"
#include "collectors/drivers/hfi1/text_formats.h"
#include "collectors/kernel/kernel.h"
#include "model/families/device.h"

namespace hca::hfi1 {
namespace {

constexpr Family kArmed{"rdma_hfi1_fault_armed",
                        Type::kGauge,
                        "device",
                        "1 if fault injection is enabled, with a probability and faults left.",
                        Profile::kMinimal,
                        CounterKind::kNone,
                        "",
                        "",
                        &family::kDeviceFaultArmed};
constexpr Family kEnabled{"rdma_hfi1_fault_enabled", Type::kGauge, "device",
                          "1 if fault injection's master switch is on."};
constexpr Family kProbability{"rdma_hfi1_fault_probability_ratio", Type::kGauge, "device",
                              "Chance that an eligible packet is faulted."};
constexpr Family kRemaining{"rdma_hfi1_fault_remaining", Type::kGauge, "device",
                            "Faults that may still be injected. Negative means no limit."};
constexpr Family kSuppressed{
    "rdma_hfi1_fault_errors_suppressed", Type::kGauge, "device",
    "1 if the driver hides some receive errors, which it then does even when disarmed."};
constexpr Family kInjected{
    "rdma_hfi1_faults_injected_total", Type::kCounter, "device direction opcode name",
    "Faults injected. The driver lists an opcode only once a packet of it has been counted."};

Result<bool> parse_switch(std::string_view text) {
  text = trim(text);
  if (text != "Y" && text != "N") return not_a("Y or N", text);
  return text == "Y";
}

class FaultReader : public DebugReader {
 public:
  using DebugReader::DebugReader;

  void read(const Reading& /*reading*/, Batch& batch) override {
    const auto enabled = enable_.value(batch, parse_switch);
    if (!enable_.locked_down()) read_settings(enabled, batch);
    for (const OpcodeFaults& faults : stats_.records(batch, parse_fault_line)) {
      batch.add(kInjected, receive_.of(faults.opcode), faults.receive);
      batch.add(kInjected, transmit_.of(faults.opcode), faults.transmit);
    }
    enable_.require(batch);
  }

 private:
  void read_settings(std::optional<bool> enabled, Batch& batch) {
    constexpr uint64_t kAlways = 100;
    const auto percent = probability_.value(batch, parse_decimal);
    const auto times = times_.value(batch, parse_signed);
    const auto suppressed = suppress_errors_.value(batch, parse_switch);
    if (enabled) batch.add(kEnabled, labels_, *enabled);
    if (percent) {
      batch.add(kProbability, labels_, static_cast<double>(std::min(*percent, kAlways)) / kAlways);
    }
    if (times) batch.add(kRemaining, labels_, *times);
    if (suppressed) batch.add(kSuppressed, labels_, *suppressed);

    // Any one of the three can show that it is disarmed, but it takes all to show that it is armed.
    const bool disarmed = enabled == false || percent == 0U || times == 0;
    if (disarmed || (enabled && percent && times)) batch.add(kArmed, labels_, !disarmed);
  }

  // An older generation of the driver keeps these files under other names.
  bool is_old_ = context_.kernel.exists(path_ + "/fault_opcode");
  std::string directory_ = is_old_ ? "fault_opcode/" : "fault/";
  DebugFile enable_ = file(directory_ + (is_old_ ? "fault_by_opcode" : "enable"));
  DebugFile probability_ = file(directory_ + "probability");
  DebugFile times_ = file(directory_ + "times");
  DebugFile suppress_errors_ = file(is_old_ ? "fault_suppress_err" : "fault/suppress_err");
  DebugFile stats_ = file(directory_ + "fault_stats");
  OpcodeLabels receive_{labels_, "receive"};
  OpcodeLabels transmit_{labels_, "transmit"};
};

}  // namespace

Collector fault_collector() {
  return {.name = "hfi1_fault",
          .help = "Settings and results of Omni-Path fault injection",
          .reach = Reach::kMemory,
          .omits_zeros = true,
          .debug_root = kRoot,
          .families = {&kArmed, &kEnabled, &kProbability, &kRemaining, &kSuppressed, &kInjected},
          .targets = debug_targets,
          .make_reader = make_reader<FaultReader>};
}

}  // namespace hca::hfi1
