#include <fmt/format.h>
#include <gtest/gtest.h>

#include <ctime>

#include "exporter/health/judge.h"
#include "model/families/port_counters.h"

namespace hca {
namespace {

// Each card is in a slot that is slower than it could use, and fast enough for its port.
HostState healthy_host(size_t cards) {
  HostState host;
  host.time = host.clock = host.listed_at = 1.8e9;
  host.is_live = true;
  for (size_t i = 0; i < cards; ++i) {
    Adapter& adapter = host.adapters.emplace_back();
    adapter.name = fmt::format("card{}", i);
    adapter.guid = adapter.system_guid = fmt::format("{:016x}", i + 1);
    adapter.pci_address = fmt::format("{:04x}:01:00.0", i);
    adapter.pcie.lanes = adapter.pcie.best_lanes = 16;
    adapter.pcie.speed = 16e9;
    adapter.pcie.best_speed = 32e9;
    Port& port = adapter.ports.emplace_back();
    port.number = 1;
    port.link_layer = "InfiniBand";
    port.state = kActive;
    port.rate = 25e9;
    port.lanes = 4;
    port.counts = {{{&family::kPortSymbolErrors}, false, false, Integer{0}, host.time}};
  }
  return host;
}

// The least processor time of a few looks, so that a busy machine does not count.
double cost_of_a_look(size_t cards) {
  const Policy policy(Settings(), [] { return LeasedDevices(); });
  const HostState host = healthy_host(cards);
  History history;
  history.observe(host);
  double least = HUGE_VAL;
  for (int look = 0; look < 5; ++look) {
    const std::clock_t start = std::clock();
    EXPECT_EQ(history.origin(host), History::Origin::kThisHost);
    history.observe(host);
    EXPECT_TRUE(findings_of(host, &history, policy).empty());
    least = std::min(least, static_cast<double>(std::clock() - start));
  }
  return least;
}

// Work for each pair of ports would cost 32 times as much for each port.
TEST(CostOfALook, GrowsInStepWithThePorts) {
  EXPECT_LT(cost_of_a_look(2560) / 2560, 6 * cost_of_a_look(80) / 80);
}

TEST(CostOfALook, AQuietPortKeepsNoSignalAndNothingToStore) {
  const HostState host = healthy_host(1);
  History history;
  history.observe(host);
  history.unsaved = {};
  history.observe(host);
  EXPECT_FALSE(history.has_unsaved());
  EXPECT_FALSE(history.pasts.at(0).ports.at(1).signal);
}

}  // namespace
}  // namespace hca
