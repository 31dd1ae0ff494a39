#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "collectors/core/driver.h"

namespace hca::hfi1 {

// Parsers for the driver's text files. A string_view in a result points at a constant of ours,
// never at the kernel's text.

// For qp_stats and sdes, which grow with use. 100,000 QPs take under 30 MB.
inline constexpr size_t kListLimit = size_t{64} << 20;

struct OpcodeTraffic {
  uint8_t opcode;
  uint64_t packets;
  uint64_t bytes;

  bool operator==(const OpcodeTraffic&) const = default;
};

// opcode_stats and tx_opcode_stats: "0a 1820/7527520".
Result<OpcodeTraffic> parse_opcode_line(std::string_view line);

struct OpcodeFaults {
  uint8_t opcode;
  uint64_t receive;
  uint64_t transmit;

  bool operator==(const OpcodeFaults&) const = default;
};

// fault_stats: "0a 1820/7527520 (faults rx:3 faults: tx:5)".
Result<OpcodeFaults> parse_fault_line(std::string_view line);

struct ContextTraffic {
  uint64_t context;
  uint64_t packets;

  bool operator==(const ContextTraffic&) const = default;
};

// ctx_stats, after its header: "  1:88213".
Result<ContextTraffic> parse_context_line(std::string_view line);

struct SendQueue {
  uint64_t used;
  uint64_t size;

  bool operator==(const SendQueue&) const = default;
};

struct Qp {
  std::string_view transport;
  std::string_view state;
  bool busy;
  std::optional<SendQueue> send_queue;

  bool operator==(const Qp&) const = default;
};

// qp_stats, of any generation: "N 28 B QP 1a R 2 RC 3 ... S(8 8 9 9 9 129 127) ...".
Result<Qp> parse_qp_line(std::string_view line);

struct SdmaEngine {
  uint64_t engine;
  std::string_view state;
  uint64_t queue_depth;
  uint64_t queue_full;

  bool operator==(const SdmaEngine&) const = default;
};

// sdes: "SDE 0 CPU 3 STE s99_Running ... DT 42 DH 42 FLNE 0 DQF 0 ...".
Result<SdmaEngine> parse_sdma_line(std::string_view line);

struct Cable {
  std::string vendor;
  std::string part_number;
  std::string serial_number;

  bool operator==(const Cable&) const = default;
};

// The whole of qsfp_dump1, which is empty without a cable. Bytes that are not printable ASCII
// become question marks.
Result<std::optional<Cable>> parse_cable(std::string_view text);

// tempsense: the reading, its low, high and critical limits, and three flags.
Result<Temperature> parse_tempsense(std::string_view text);

}  // namespace hca::hfi1
