// The two routes by which an adapter can reach the memory of an NVIDIA GPU.
#include <algorithm>
#include <array>

#include "base/numbers.h"
#include "base/text.h"
#include "collectors/host/setup.h"
#include "collectors/kernel/kernel.h"
#include "model/families/setup.h"

namespace hca::setup {
namespace {

bool has_peer_memory(const Reading& reading) {
  const std::string& sysfs = reading.host.paths.sysfs;
  const auto is_nvidias = [](const std::string& client) { return client.starts_with("nv"); };
  return reading.kernel.exists(sysfs + "/module/nvidia_peermem") ||
         reading.kernel.exists(sysfs + "/module/nv_peer_mem") ||
         std::ranges::any_of(reading.kernel.names_or_empty(sysfs + "/kernel/mm/memory_peers"),
                             is_nvidias);
}

bool is_closed_driver(const Reading& reading) {
  const std::string version =
      reading.kernel.text_or_empty(reading.host.paths.procfs + "/driver/nvidia/version");
  if (!version.empty()) return version.find("Open Kernel Module") == std::string::npos;
  return reading.kernel.text_or_empty(reading.host.paths.sysfs + "/module/nvidia/taint")
             .find('P') != std::string::npos;
}

// RDMA takes DMA-BUF since Linux 5.12. Red Hat and SUSE put newer code under older numbers.
bool is_before_dmabuf(const Reading& reading) {
  const std::string release =
      reading.kernel.text_or_empty(reading.host.paths.procfs + "/sys/kernel/osrelease");
  if (is_listed("*.el8* *-default", release)) return false;
  std::string_view rest = release;
  const auto major = parse_decimal(take_until(rest, '.'));
  const auto minor = parse_decimal(take_until(rest, '.'));
  return major && minor && std::pair(*major, *minor) < std::pair<uint64_t, uint64_t>(5, 12);
}

}  // namespace

void read_gpu_memory(const Reading& reading, Batch& batch) {
  constexpr auto kDrivers = std::to_array<std::string_view>({"nvidia", "amdgpu", "xe", "i915"});
  const auto* driver = std::ranges::find_if(kDrivers, [&](std::string_view name) {
    return reading.kernel.exists(reading.host.paths.sysfs + "/module/" + std::string(name));
  });
  batch.add(family::kHostGpuDriverInfo, {{"driver", driver == kDrivers.end() ? "none" : *driver}},
            1);
  if (driver != kDrivers.begin()) return;
  batch.add(family::kGpuMemoryRoute, {{"route", "peermem"}}, has_peer_memory(reading));
  batch.add(family::kGpuMemoryRoute, {{"route", "dmabuf"}},
            !is_closed_driver(reading) && !is_before_dmabuf(reading));
}

}  // namespace hca::setup
