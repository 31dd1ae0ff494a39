// Prints the interface that RDMA netlink ties to a port. The exporter asks only for mlx5 in
// switchdev mode, which no guest has.
//
//   port-netdev DEVICE PORT

#include <fmt/core.h>

#include "base/numbers.h"
#include "collectors/kernel/live/live_kernel.h"
#include "collectors/kernel/rdma_netlink.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: port-netdev DEVICE PORT\n");
    return 2;
  }
  hca::LiveKernel kernel("/sys");
  const auto name = hca::parse_decimal(argv[2]).and_then([&](uint64_t port) {
    return hca::RdmaNetlink(kernel, argv[1]).netdev(static_cast<uint32_t>(port));
  });
  fmt::print("{}\n", name ? *name : name.error().message);
  return name ? 0 : 1;
}
