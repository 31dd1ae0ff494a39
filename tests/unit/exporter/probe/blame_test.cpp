#include "exporter/probe/blame.h"

#include <gtest/gtest.h>

namespace hca::probe {
namespace {

using Broken = std::function<bool(size_t from, size_t to)>;

// Each culprit's number, with a question mark if it is not certain, and then the paths between.
std::string blamed(size_t ports, const Broken& is_broken, size_t with_small_mtu = SIZE_MAX) {
  ProbeResults results;
  for (size_t from = 0; from < ports; ++from) {
    for (size_t to = 0; to < ports; ++to) {
      const bool is_small = from == with_small_mtu || to == with_small_mtu;
      if (from != to) results.paths.push_back({from, to, is_small ? 1024U : 4096U});
    }
  }
  const auto is_bad = [&](const Path& path) {
    return path.full_bytes > 1024 && is_broken(path.from, path.to);
  };
  const Blame found = blame(results, {.is_bad = is_bad, .depends_on_size = true});
  std::string text;
  for (const auto& [port, culprit] : found.culprits)
    text += std::to_string(port) + (culprit.is_certain ? " " : "? ");
  return text + "+" + std::to_string(found.between.size());
}

TEST(Blame, TwoBadPortsOfEightAreBothNamed) {
  EXPECT_EQ(blamed(8, [](size_t from, size_t to) { return from % 4 == 1 || to % 4 == 1; }),
            "1 5 +0");
}

TEST(Blame, ASenderWhosePeersAllReceiveBadlyIsExcused) {
  EXPECT_EQ(blamed(3, [](size_t /*from*/, size_t to) { return to < 2; }), "0 1 +0");
}

TEST(Blame, TwoPortsAloneCannotTell) {
  EXPECT_EQ(blamed(2, [](size_t from, size_t /*to*/) { return from == 0; }), "0? 1? +0");
}

TEST(Blame, ALinkBetweenTwoSwitchesIsNoPortsFault) {
  EXPECT_EQ(blamed(4, [](size_t from, size_t to) { return from / 2 != to / 2; }), "+8");
}

TEST(Blame, APeerWithASmallMtuClearsNobody) {
  EXPECT_EQ(blamed(
                4, [](size_t from, size_t to) { return from == 2 || to == 2; }, 0),
            "2 +0");
}

}  // namespace
}  // namespace hca::probe
