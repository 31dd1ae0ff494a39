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

// The descriptor can reach the whole fabric. A LID that has moved since it was read would name
// somebody else's port. And a copied or simulated tree, which `sysfs` then names, can have a port
// with the name and LID of one of this host's.
Result<void> expect_own_port(const Mad& request, const std::string* sysfs = nullptr) {
  umad_port_t own{};
  if (umad_get_port(request.device.c_str(), static_cast<int>(request.port), &own) < 0) {
    return failure("libibumad does not find this port in /sys/class/infiniband");
  }
  const unsigned lid = own.base_lid;
  const std::string guid = fmt::format("{:016x}\n", be64toh(own.port_guid));
  umad_release_port(&own);
  if (lid != request.lid)
    return failure(fmt::format("the port's LID is now {}, not {}", lid, request.lid));
  if (sysfs == nullptr) return {};
  const std::string path =
      fmt::format("{}/class/infiniband/{}/ports/{}/gids/0", *sysfs, request.device, request.port);
  std::string gid = read_all(path, kLongestGid).value_or("");
  std::erase(gid, ':');
  if (gid.ends_with(guid)) return {};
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

Result<std::string> Mad::live(LiveKernel& kernel) const {
  const auto is_live = kernel.expect_own_sysfs();
  if (kind == Kind::kQueryNeighbor) {
    // A route names no LID, and libibumad reads every P_Key to learn one, so that is a last resort.
    return is_live || expect_own_port(*this) ? ask_neighbor(*this) : failure(is_live.error());
  }
  const auto own = expect_own_port(*this, is_live ? nullptr : &kernel.sysfs());
  if (!own) return failure(own.error());
  const int number = static_cast<int>(port);
  const OpenPort source = open_port(*this, IB_PERFORMANCE_CLASS);
  if (!source) return failure(kCannotOpen);
  ib_portid_t destination{};
  ib_portid_set(&destination, static_cast<int>(lid), 1, IB_DEFAULT_QP1_QKEY);
  std::array<char, 1024> reply{};
  const bool is_query = kind == Kind::kQueryPerformance;
  const uint8_t* answered =
      is_query ? pma_query_via(reply.data(), &destination, number, kTimeoutMilliseconds, attribute,
                               source.get())
               : performance_reset_via(reply.data(), &destination, number, select,
                                       kTimeoutMilliseconds, attribute, source.get());
  if (answered != nullptr) return std::string(reply.data(), IB_PC_DATA_SZ);
  const Error cause = system_failure(errno != 0 ? errno : EIO).value();
  return failure_in(
      std::string("the port refused or did not answer ") + (is_query ? "a query" : "the reset"),
      cause);
}

}  // namespace hca
