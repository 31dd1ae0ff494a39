// The input is a GID, a record of the kernel log, a neighbor's reply and a GPU's description.

#include "collectors/cable/collectors.h"
#include "collectors/drivers/table.h"
#include "collectors/host/log_events.h"
#include "collectors/port/gid.h"
#include "collectors/redaction/rules.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/unit/support/kernel.h"

using hca::fuzzing::require;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = hca::fuzzing::text_of(data, size);
  (void)hca::parse_gid_kind(text);

  hca::testing::FakeKernel neighbor;
  neighbor.on_mad = [&](const hca::Mad& request) {
    require(request.attribute == 0x10 || request.attribute == 0x11);
    return std::string(text);
  };
  const auto peer = hca::ask_peer(neighbor, "mlx5_0", 1, 0);
  require(!peer || (*peer)["peer_guid"].size() == sizeof "0000:0000:0000:0000" - 1);

  hca::StandIns stand_ins;
  if (const auto logged = hca::parse_log_record(hca::driver_table(), text)) {
    std::string record(text);
    hca::redact_log_record(record, stand_ins);
    const auto again = hca::parse_log_record(hca::driver_table(), record);
    require(again && again->device == logged->device && again->words == logged->words);
  }
  for (const auto redact : {hca::redact_node_info, hca::redact_gpu_information}) {
    std::string reply(text);
    redact(reply, stand_ins);
  }
  // As a request it has an offset, and as a reply it has data.
  std::string datagram(text);
  hca::redact_module(std::string(text), datagram, stand_ins);
  require(datagram.size() == text.size());
  return 0;
}
