#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include <array>
#include <memory>

#include "collectors/kernel/live/live_kernel.h"

namespace hca {
namespace {

constexpr unsigned kTimeoutMilliseconds = 1000;

// The descriptor can reach the whole fabric. A LID that has moved since it was read, or that came
// from another tree than the live one, would name somebody else's port.
Result<void> expect_own_lid(const Mad& request) {
  umad_port_t own{};
  if (umad_get_port(request.device.c_str(), static_cast<int>(request.port), &own) < 0) {
    return failure("libibumad does not find this port in /sys/class/infiniband");
  }
  const unsigned lid = own.base_lid;
  umad_release_port(&own);
  if (lid == request.lid) return {};
  return failure("the port's LID is now " + std::to_string(lid) + ", not " +
                 std::to_string(request.lid));
}

}  // namespace

Result<std::string> LiveKernel::mad(const Mad& request) {
  if (auto own = expect_own_lid(request); !own) return failure(own.error());
  const int port = static_cast<int>(request.port);
  std::string name = request.device;
  int management_class = IB_PERFORMANCE_CLASS;
  const std::unique_ptr<ibmad_port, decltype(&mad_rpc_close_port)> source(
      mad_rpc_open_port(name.data(), port, &management_class, 1), mad_rpc_close_port);
  if (!source) {
    return failure(
        "cannot open the port's /dev/infiniband/umad device: load ib_umad, and let the exporter "
        "read and write it");
  }
  ib_portid_t destination{};
  ib_portid_set(&destination, static_cast<int>(request.lid), 1, IB_DEFAULT_QP1_QKEY);
  std::array<char, 1024> reply{};
  const bool is_query = request.kind == Mad::Kind::kQueryPerformance;
  const uint8_t* answered =
      is_query ? pma_query_via(reply.data(), &destination, port, kTimeoutMilliseconds,
                               request.attribute, source.get())
               : performance_reset_via(reply.data(), &destination, port, request.select,
                                       kTimeoutMilliseconds, request.attribute, source.get());
  if (answered != nullptr) return std::string(reply.data(), IB_PC_DATA_SZ);
  const Error cause = system_failure(errno != 0 ? errno : EIO).value();
  return failure_in(
      std::string("the port refused or did not answer ") + (is_query ? "a query" : "the reset"),
      cause);
}

}  // namespace hca
