// Prints, through the exporter's own transport, the statistics of each physical interface under
// the given one, as lines of "<interface> <name> <value>".
//
//   dump-ethtool INTERFACE

#include <fmt/core.h>

#include "collectors/discovery/netdev.h"
#include "collectors/kernel/ethtool.h"
#include "collectors/kernel/live/live_kernel.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: dump-ethtool INTERFACE\n");
    return 2;
  }
  hca::LiveKernel kernel("/sys");
  for (const std::string& interface : hca::lowest_interfaces(kernel, "/sys/class/net", argv[1])) {
    const auto print = [&](std::string_view name, uint64_t value) {
      fmt::print("{} {} {}\n", interface, name, value);
    };
    const auto fec = hca::ethtool_statistics(kernel, interface, print).and_then([&] {
      return hca::ethtool_fec(kernel, interface);
    });
    if (!fec) {
      fmt::print(stderr, "{}: {}\n", interface, fec.error().message);
      return 1;
    }
    if (const auto blocks = fec->corrected) print("corrected_blocks", *blocks);
  }
}
