#include "collectors/rdma/port_agent.h"

#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include <array>
#include <cerrno>
#include <memory>

#include "collectors/control/refusal.h"

namespace hca {
namespace {

constexpr unsigned kTimeoutMilliseconds = 1000;

// Bits of the agent's capability mask.
constexpr uint32_t kHasExtended = 1U << 9U;
constexpr uint32_t kHasExtendedTrafficOnly = 1U << 10U;
constexpr uint32_t kHasWait = 1U << 12U;

// CounterSelect of PortCountersExtended.
constexpr uint32_t kExtendedTraffic = 0x0f;
constexpr uint32_t kExtendedAll = 0xff;

using Datagram = std::array<uint8_t, 1024>;

struct Session {
  std::unique_ptr<ibmad_port, decltype(&mad_rpc_close_port)> source{nullptr, mad_rpc_close_port};
  ib_portid_t destination{};
  int port = 0;
  uint32_t capabilities = 0;
};

tl::unexpected<Error> no_answer(const std::string& request) {
  const int code = errno != 0 ? errno : EIO;
  return failure_in("the port refused or did not answer " + request, system_failure(code).value());
}

// The descriptor can reach the whole fabric. A LID that has moved since it was read, or that came
// from another tree than the live one, would name somebody else's port.
Result<void> expect_own_lid(const PortAgent& agent) {
  umad_port_t own{};
  if (umad_get_port(agent.device.c_str(), static_cast<int>(agent.port), &own) < 0) {
    return failure("libibumad does not find this port in /sys/class/infiniband");
  }
  const unsigned lid = own.base_lid;
  umad_release_port(&own);
  if (lid == agent.lid) return {};
  return failure("the port's LID is now " + std::to_string(lid) + ", not " +
                 std::to_string(agent.lid));
}

Result<Session> connect(const PortAgent& agent, uint32_t counters) {
  if (auto own = expect_own_lid(agent); !own) return failure(own.error());
  Session session{.port = static_cast<int>(agent.port)};
  std::string name = agent.device;
  int management_class = IB_PERFORMANCE_CLASS;
  session.source.reset(mad_rpc_open_port(name.data(), session.port, &management_class, 1));
  if (!session.source) {
    return failure(
        "cannot open the port's /dev/infiniband/umad device: load ib_umad, and let the exporter "
        "read and write it");
  }
  ib_portid_set(&session.destination, static_cast<int>(agent.lid), 1, IB_DEFAULT_QP1_QKEY);
  Datagram reply{};
  if (pma_query_via(reply.data(), &session.destination, session.port, kTimeoutMilliseconds,
                    CLASS_PORT_INFO, session.source.get()) == nullptr) {
    return no_answer("a query of its capabilities");
  }
  session.capabilities = mad_get_field(reply.data(), 0, IB_CPI_CAPMASK_F);
  if (counters == PortAgent::kWait && (session.capabilities & kHasWait) == 0) {
    return refuse(Refusal::kUnable, "the port does not count waits");
  }
  return session;
}

// `select` must not be 0, which libibmad takes to mean everything.
Result<void> send_clear(Session& session, unsigned attribute, uint32_t select) {
  Datagram reply{};
  if (performance_reset_via(reply.data(), &session.destination, session.port, select,
                            kTimeoutMilliseconds, attribute, session.source.get()) == nullptr) {
    return no_answer("the reset");
  }
  return {};
}

}  // namespace

Result<void> PortAgent::check(uint32_t counters) const {
  return connect(*this, counters).map([](const Session& /*session*/) {});
}

Result<void> PortAgent::clear(uint32_t counters) const {
  auto session = connect(*this, counters);
  if (!session) return failure(session.error());
  const uint32_t offered = session->capabilities;
  if ((offered & kHasWait) == 0) counters &= ~kWait;
  auto cleared = send_clear(*session, IB_GSI_PORT_COUNTERS, counters);
  const bool extended = (offered & (kHasExtended | kHasExtendedTrafficOnly)) != 0;
  if (!cleared || !extended || (counters & kTraffic) == 0) return cleared;
  return send_clear(*session, IB_GSI_PORT_COUNTERS_EXT,
                    (offered & kHasExtended) != 0 ? kExtendedAll : kExtendedTraffic);
}

}  // namespace hca
