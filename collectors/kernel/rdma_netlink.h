#pragma once

#include <rdma/rdma_netlink.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/kernel/netlink.h"
#include "collectors/kernel/problem.h"

namespace hca {

// A kind of verbs object, and how the kernel lists it.
struct ObjectType {
  std::string_view name;  // as in the kernel's summary
  uint16_t command;
  uint16_t table;
  uint16_t id;
};

inline constexpr auto kObjectTypes = std::to_array<ObjectType>({
    {"ctx", RDMA_NLDEV_CMD_RES_CTX_GET, RDMA_NLDEV_ATTR_RES_CTX, RDMA_NLDEV_ATTR_RES_CTXN},
    {"pd", RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD, RDMA_NLDEV_ATTR_RES_PDN},
    {"cq", RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ, RDMA_NLDEV_ATTR_RES_CQN},
    {"qp", RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP, RDMA_NLDEV_ATTR_RES_LQPN},
    {"mr", RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR, RDMA_NLDEV_ATTR_RES_MRN},
    {"srq", RDMA_NLDEV_CMD_RES_SRQ_GET, RDMA_NLDEV_ATTR_RES_SRQ, RDMA_NLDEV_ATTR_RES_SRQN},
    {"cm_id", RDMA_NLDEV_CMD_RES_CM_ID_GET, RDMA_NLDEV_ATTR_RES_CM_ID, RDMA_NLDEV_ATTR_RES_CM_IDN},
});

// All that is taken from an object: its memory keys and addresses are never decoded.
struct VerbsObject {
  bool in_kernel = false;
  uint32_t thread = 0;  // its creator; 0 if that has exited or is outside our pid namespace
  uint64_t bytes = 0;   // of a memory region
  std::optional<uint32_t> context{};  // the context that it is, or is in
  std::optional<uint32_t> domain{};   // likewise the protection domain
};

// Asks the kernel's RDMA core about one device. It only reads, and needs no privilege.
class RdmaNetlink {
 public:
  RdmaNetlink(Kernel& kernel, std::string device) : kernel_(kernel), device_(std::move(device)) {}

  // The kernel's number for the device.
  Result<uint32_t> index();

  // Served from kernel memory. ENOSYS if the kernel has no such command.
  Result<ObjectCounts> counts();

  // Each object once. For QPs this costs a firmware command each on most adapters.
  Result<std::vector<VerbsObject>> list(const ObjectType& type);

  // The interface that the driver ties to the port, or empty. It costs a port query.
  Result<std::string> netdev(uint32_t port);

  // Each counter that can be switched on and off, and whether it is on. Served from kernel memory.
  Result<std::map<std::string, bool>> optional_counters(uint32_t port);

  // All of a port's counters that are on. It costs what a read of hw_counters/ costs.
  Result<ObjectCounts> port_counters(uint32_t port);

  // An error from the above, explained. `what` was being asked for.
  [[nodiscard]] Problem explain(std::string_view what, const Error& error) const;

 private:
  Result<void> ask(uint16_t command, uint16_t flags, const NetlinkRequest::Take& take,
                   std::optional<uint32_t> port = {});

  Kernel& kernel_;
  std::string device_;
  std::optional<uint32_t> index_;
};

}  // namespace hca
