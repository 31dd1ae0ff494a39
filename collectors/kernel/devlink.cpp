#include "collectors/kernel/devlink.h"

#include <linux/devlink.h>

#include "collectors/kernel/netlink.h"

namespace hca {

Result<void> devlink_health(Kernel& kernel,
                            const std::function<void(const HealthReporter&)>& take) {
  return generic_family(kernel, DEVLINK_GENL_NAME).and_then([&](uint16_t family) {
    NetlinkRequest request =
        generic_request(family, DEVLINK_CMD_HEALTH_REPORTER_GET, NetlinkRequest::Kind::kDump);
    return generic_exchange(kernel, *request.get(), [&](const NetlinkAttributes& reply) {
      const NetlinkAttributes reporter = reply.nested(DEVLINK_ATTR_HEALTH_REPORTER);
      const auto device = reply.text(DEVLINK_ATTR_DEV_NAME);
      const auto name = reporter.text(DEVLINK_ATTR_HEALTH_REPORTER_NAME);
      const auto state = reporter.number<uint8_t>(DEVLINK_ATTR_HEALTH_REPORTER_STATE);
      const auto errors = reporter.number<uint64_t>(DEVLINK_ATTR_HEALTH_REPORTER_ERR_COUNT);
      const auto recoveries = reporter.number<uint64_t>(DEVLINK_ATTR_HEALTH_REPORTER_RECOVER_COUNT);
      if (device && name && state && errors && recoveries) {
        take({*device, *name, *state == 0, *errors, *recoveries});
      }
    });
  });
}

}  // namespace hca
