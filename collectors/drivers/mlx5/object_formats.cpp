#include "collectors/drivers/mlx5/object_formats.h"

#include <fmt/core.h>

#include "base/numbers.h"
#include "base/text.h"
#include "collectors/kernel/kernel.h"

namespace hca::mlx5 {
namespace {

std::string_view one_of(std::string_view words, std::string_view text) {
  for (const std::string_view word : split(words, " ")) {
    if (word == trim(text)) return word;
  }
  return kUnknown;
}

}  // namespace

Result<std::vector<uint64_t>> list_objects(Kernel& kernel, const std::string& device_path,
                                           const ObjectType& type) {
  const auto entries = kernel.list((device_path + "/").append(type.directory));
  if (!entries) return failure(entries.error());
  std::vector<uint64_t> numbers;
  for (const DirectoryEntry& entry : *entries) {
    if (!entry.name.starts_with("0x")) continue;
    if (const auto number = parse_hex(entry.name)) numbers.push_back(*number);
  }
  return numbers;
}

std::string object_name(uint64_t number) { return fmt::format("{:#x}", number); }

std::string_view qp_state(std::string_view text) {
  return one_of("RST INIT RTR RTS SQER SQD ERR SQ_DRAINING SUSPENDED", text);
}

std::string_view qp_transport(std::string_view text) {
  if (trim(text) == "C") return "UC";  // the driver's misprint
  return one_of("RC UC UD XRC MLX QP0 QP1 RAW_ETHERTYPE RAW_IPV6 SNIFFER SYNC_UMR PTP_1588 REG_UMR",
                text);
}

std::string_view bond_type(std::string_view text) {
  return one_of("roce switchdev multipath multiport_eswitch", text);
}

std::string_view bond_port_selection(std::string_view text) {
  return one_of("queue_affinity hash mpesw", text);
}

}  // namespace hca::mlx5
