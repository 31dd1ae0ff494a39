#include "tests/unit/support/ethtool.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "base/files.h"

namespace hca::testing {
namespace {

using Statistics = std::vector<std::pair<std::string, uint64_t>>;

Result<Statistics> statistics_from(const EthtoolCall& call) {
  Statistics taken;
  const auto take = [&](std::string_view name, uint64_t value) { taken.emplace_back(name, value); };
  return ethtool_statistics(call, "eth0", take).map([&] { return taken; });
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

TEST(Ethtool, AKernelThatWritesPastTheRoomIsStoppedAndAskedAgain) {
  FakeNic nic{.statistics = {{"a", 1}}};
  const auto zeros = open_file("/dev/zero");
  constexpr size_t kFarTooMuch = size_t{1024} * 1024;
  ssize_t written = 0;
  const auto call = [&](const std::string& interface, void* command) -> Result<void> {
    if (*static_cast<uint32_t*>(command) != ETHTOOL_GSTATS || written != 0) {
      return nic.call()(interface, command);
    }
    written = ::read(zeros->get(), command, kFarTooMuch);
    return system_failure(EFAULT);
  };
  EXPECT_EQ(statistics_from(call), nic.statistics);
  EXPECT_EQ(written, ::getpagesize());
}

}  // namespace
}  // namespace hca::testing
