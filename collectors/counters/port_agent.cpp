#include "collectors/counters/port_agent.h"

#include <infiniband/mad.h>

#include "collectors/control/refusal.h"

namespace hca {
namespace {

// Bits of the agent's capability mask.
constexpr uint32_t kHasExtended = 1U << 9U;
constexpr uint32_t kHasExtendedTrafficOnly = 1U << 10U;
constexpr uint32_t kHasWait = 1U << 12U;

// CounterSelect of PortCountersExtended.
constexpr uint32_t kExtendedTraffic = 0x0f;
constexpr uint32_t kExtendedAll = 0xff;

// The capability mask, if the agent keeps these counters.
Result<uint32_t> capabilities(const PortAgent& agent, uint32_t counters) {
  auto reply = agent.kernel.mad(
      {Mad::Kind::kQueryPerformance, agent.device, agent.port, CLASS_PORT_INFO, agent.lid});
  if (!reply) return failure(reply.error());
  reply->resize(IB_PC_DATA_SZ);
  const uint32_t offered = mad_get_field(reply->data(), 0, IB_CPI_CAPMASK_F);
  if (counters == PortAgent::kWait && (offered & kHasWait) == 0) {
    return refuse(Refusal::kUnable, "the port does not count waits");
  }
  return offered;
}

// `select` must not be 0, which libibmad takes to mean everything.
Result<void> send_clear(const PortAgent& agent, uint32_t attribute, uint32_t select) {
  return agent.kernel
      .mad({Mad::Kind::kClearPerformance, agent.device, agent.port, attribute, agent.lid, select})
      .map([](const std::string& /*reply*/) {});
}

}  // namespace

Result<void> PortAgent::check(uint32_t counters) const {
  return capabilities(*this, counters).map([](uint32_t /*offered*/) {});
}

Result<void> PortAgent::clear(uint32_t counters) const {
  const auto offered = capabilities(*this, counters);
  if (!offered) return failure(offered.error());
  if ((*offered & kHasWait) == 0) counters &= ~kWait;
  auto cleared = send_clear(*this, IB_GSI_PORT_COUNTERS, counters);
  const bool extended = (*offered & (kHasExtended | kHasExtendedTrafficOnly)) != 0;
  if (!cleared || !extended || (counters & kTraffic) == 0) return cleared;
  return send_clear(*this, IB_GSI_PORT_COUNTERS_EXT,
                    (*offered & kHasExtended) != 0 ? kExtendedAll : kExtendedTraffic);
}

}  // namespace hca
