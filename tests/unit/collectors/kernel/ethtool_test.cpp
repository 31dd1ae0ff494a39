#include "tests/unit/support/ethtool.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "collectors/kernel/live/guarded_room.h"
#include "tests/unit/support/kernel.h"

namespace hca::testing {
namespace {

using Statistics = std::vector<std::pair<std::string, uint64_t>>;

Result<Statistics> statistics_from(decltype(FakeKernel::on_ethtool) call) {
  FakeKernel kernel;
  kernel.on_ethtool = std::move(call);
  Statistics taken;
  const auto take = [&](std::string_view name, uint64_t value) { taken.emplace_back(name, value); };
  return ethtool_statistics(kernel, "eth0", take).map([&] { return taken; });
}

TEST(Ethtool, ANameMayFillItsWholeField) {
  FakeNic nic{.statistics = {{std::string(32, 'x'), UINT64_MAX}, {"next", 2}}};
  EXPECT_EQ(statistics_from(nic.call()), nic.statistics);
}

TEST(Ethtool, StartsAgainWhenTheCountChangesBetweenAnyTwoCalls) {
  for (const uint32_t moment : {ETHTOOL_GSTRINGS, ETHTOOL_GSTATS}) {
    for (const Statistics& changed : {Statistics{{"b", 2}}, {{"new", 9}, {"a", 1}, {"b", 2}}}) {
      FakeNic nic{.statistics = {{"a", 1}, {"b", 2}}};
      nic.before = [&](uint32_t command) {
        if (command == moment) nic.statistics = changed;
        return 0;
      };
      EXPECT_EQ(statistics_from(nic.call()), changed);
    }
  }
}

TEST(Ethtool, GivesUpIfTheCountNeverSettles) {
  FakeNic nic;
  nic.before = [&](uint32_t /*command*/) {
    nic.statistics.emplace_back("more", 0);
    return 0;
  };
  EXPECT_EQ(statistics_from(nic.call()).error().code, EAGAIN);
}

TEST(Ethtool, AKernelThatWritesPastTheRoomIsAskedAgain) {
  FakeNic nic{.statistics = {{"a", 1}}};
  int asked = 0;
  nic.before = [&](uint32_t command) {
    return command == ETHTOOL_GSTATS && ++asked == 1 ? EFAULT : 0;
  };
  EXPECT_EQ(statistics_from(nic.call()), nic.statistics);
  EXPECT_EQ(asked, 2);
}

TEST(Ethtool, AKernelThatWritesPastTheRoomIsStopped) {
  const auto room = guarded_room(100);
  constexpr size_t kFarTooMuch = size_t{1024} * 1024;
  EXPECT_EQ(::read(open_file("/dev/zero")->get(), room->get(), kFarTooMuch), ::getpagesize());
}

}  // namespace
}  // namespace hca::testing
