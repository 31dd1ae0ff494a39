#include <endian.h>
#include <fmt/core.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include <array>
#include <memory>
#include <string>

#include "base/files.h"
#include "collectors/kernel/live/live_kernel.h"

namespace hca {
namespace {

constexpr unsigned kTimeoutMilliseconds = 1000;
constexpr size_t kLongestGid = 64;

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

// A copied or simulated tree can have a port with the name and LID of one of this host's.
Result<void> expect_own_guid(const Mad& request, const std::string& sysfs) {
  umad_port_t own{};
  const bool found =
      umad_get_port(request.device.c_str(), static_cast<int>(request.port), &own) >= 0;
  const std::string guid = fmt::format("{:016x}\n", be64toh(own.port_guid));
  if (found) umad_release_port(&own);
  const std::string path =
      fmt::format("{}/class/infiniband/{}/ports/{}/gids/0", sysfs, request.device, request.port);
  std::string gid = read_all(path, kLongestGid).value_or("");
  std::erase(gid, ':');
  if (found && gid.ends_with(guid)) return {};
  return failure("the port in path.sysfs is not this host's port of that name: their GUIDs differ");
}

constexpr const char* kCannotOpen =
    "cannot open the port's /dev/infiniband/umad device: load ib_umad, and let the exporter read "
    "and write it";

using OpenPort = std::unique_ptr<ibmad_port, decltype(&mad_rpc_close_port)>;

OpenPort open_port(const Mad& request, int management_class) {
  std::string name = request.device;
  return {mad_rpc_open_port(name.data(), static_cast<int>(request.port), &management_class, 1),
          mad_rpc_close_port};
}

Result<std::string> ask_neighbor(const Mad& request) {
  // Nothing else is ever asked: PortInfo, for one, can give away the fabric's management key.
  if (request.attribute != IB_ATTR_NODE_INFO && request.attribute != IB_ATTR_NODE_DESC) {
    return system_failure(EINVAL);
  }
  const OpenPort source = open_port(request, IB_SMI_DIRECT_CLASS);
  if (!source) return failure(kCannotOpen, EACCES);
  // A switch that is protected by a key reports every attempt to the subnet manager.
  mad_rpc_set_retries(source.get(), 1);
  constexpr uint16_t kPermissiveLid = 0xffff;
  ib_portid_t one_hop{};
  one_hop.drpath.cnt = 1;
  one_hop.drpath.p[1] = static_cast<uint8_t>(request.port);
  one_hop.drpath.drslid = one_hop.drpath.drdlid = kPermissiveLid;
  std::string reply(IB_SMP_DATA_SIZE, '\0');
  if (smp_query_via(reply.data(), &one_hop, request.attribute, 0, kTimeoutMilliseconds,
                    source.get()) == nullptr) {
    return failure("the other end of the cable did not answer", ETIMEDOUT);
  }
  return reply;
}

}  // namespace

Result<std::string> LiveKernel::mad(const Mad& request) {
  if (request.kind == Mad::Kind::kQueryNeighbor) {
    // A route names no LID, and libibumad reads every P_Key to learn one, so that is a last resort.
    const auto own = expect_own_sysfs();
    if (!own && !expect_own_lid(request)) return failure(own.error());
    return ask_neighbor(request);
  }
  if (auto own = expect_own_lid(request); !own) return failure(own.error());
  if (!expect_own_sysfs()) {
    if (auto own = expect_own_guid(request, sysfs_); !own) return failure(own.error());
  }
  const int port = static_cast<int>(request.port);
  const OpenPort source = open_port(request, IB_PERFORMANCE_CLASS);
  if (!source) return failure(kCannotOpen);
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
