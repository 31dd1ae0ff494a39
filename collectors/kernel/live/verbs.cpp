#include <infiniband/verbs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <span>

#include "collectors/kernel/live/live_kernel.h"

namespace hca {
namespace {

constexpr auto kLimits = std::to_array<std::pair<std::string_view, int ibv_device_attr::*>>({
    {"pd", &ibv_device_attr::max_pd},
    {"cq", &ibv_device_attr::max_cq},
    {"qp", &ibv_device_attr::max_qp},
    {"mr", &ibv_device_attr::max_mr},
    {"srq", &ibv_device_attr::max_srq},
});

Result<ObjectCounts> limits_of(ibv_device* device) {
  const std::unique_ptr<ibv_context, decltype(&ibv_close_device)> context(ibv_open_device(device),
                                                                          ibv_close_device);
  if (!context) return failure_in("opening its verbs device", system_failure(errno).value());
  ibv_device_attr attributes{};
  if (const int code = ibv_query_device(context.get(), &attributes)) return system_failure(code);
  ObjectCounts limits;
  for (const auto& [type, field] : kLimits) {
    // 0 means that the device has no such objects.
    if (attributes.*field > 0) limits.emplace(type, attributes.*field);
  }
  return limits;
}

}  // namespace

// The context is closed before this returns, since an open one blocks the driver's removal.
Result<ObjectCounts> LiveKernel::verbs_limits(const std::string& device, uint32_t index) {
  if (auto own = expect_own_sysfs(); !own) return failure(own.error());
  int count = 0;
  const std::unique_ptr<ibv_device*, decltype(&ibv_free_device_list)> listed(
      ibv_get_device_list(&count), ibv_free_device_list);
  const std::span devices(listed.get(), listed ? count : 0);
  // The library goes on using a renamed device's old name; before Linux 5.3 it knows no index.
  const auto found = std::ranges::find_if(devices, [&](ibv_device* candidate) {
    const int its_index = ibv_get_device_index(candidate);
    return its_index < 0 ? device == ibv_get_device_name(candidate)
                         : static_cast<uint32_t>(its_index) == index;
  });
  if (found != devices.end()) return limits_of(*found);
  return failure("libibverbs finds no provider library or no /dev/infiniband node for it", ENOENT);
}

}  // namespace hca
