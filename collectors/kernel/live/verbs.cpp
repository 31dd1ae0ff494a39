#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <span>

#include "collectors/kernel/live/live_kernel.h"
#include "collectors/kernel/live/verbs_library.h"

namespace hca {
namespace {

constexpr auto kLimits = std::to_array<std::pair<std::string_view, int ibv_device_attr::*>>({
    {"pd", &ibv_device_attr::max_pd},
    {"cq", &ibv_device_attr::max_cq},
    {"qp", &ibv_device_attr::max_qp},
    {"mr", &ibv_device_attr::max_mr},
    {"srq", &ibv_device_attr::max_srq},
});

Result<ObjectCounts> limits_of(const VerbsLibrary& verbs, ibv_device* device) {
  const std::unique_ptr<ibv_context, decltype(verbs.close)> context(verbs.open(device),
                                                                    verbs.close);
  if (!context) return failure_in("opening its verbs device", system_failure(errno).value());
  ibv_device_attr attributes{};
  if (const int code = verbs.query(context.get(), &attributes)) return system_failure(code);
  ObjectCounts limits;
  for (const auto& [type, field] : kLimits) {
    // 0 means that the device has no such objects.
    if (attributes.*field > 0) limits.emplace(type, attributes.*field);
  }
  return limits;
}

}  // namespace

// The context is closed before this returns, since an open one blocks the driver's removal.
Result<ObjectCounts> request::VerbsLimits::live(LiveKernel& kernel) const {
  if (auto own = kernel.expect_own_sysfs(); !own) return failure(own.error());
  const VerbsLibrary verbs;
  if (auto loaded = verbs.loaded(); !loaded) return failure(loaded.error());
  int count = 0;
  const std::unique_ptr<ibv_device*, decltype(verbs.free_list)> listed(verbs.list(&count),
                                                                       verbs.free_list);
  const std::span devices(listed.get(), listed ? count : 0);
  // The library goes on using a renamed device's old name; before Linux 5.3 it knows no index.
  const auto found = std::ranges::find_if(devices, [&](ibv_device* candidate) {
    const int its_index = verbs.index == nullptr ? -1 : verbs.index(candidate);
    return its_index < 0 ? device == candidate->name : static_cast<uint32_t>(its_index) == index;
  });
  if (found != devices.end()) return limits_of(verbs, *found);
  return failure("libibverbs finds no provider library or no /dev/infiniband node for it", ENOENT);
}

}  // namespace hca
