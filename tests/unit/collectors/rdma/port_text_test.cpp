#include "collectors/kernel/port_text.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/unit/support/random_text.h"

namespace hca {
namespace {

TEST(PortText, AStateIsItsNumberWhateverTheWords) {
  EXPECT_EQ(parse_state("4: ACTIVE"), 4U);
  EXPECT_EQ(parse_state("9: <unknown>"), 9U);
  EXPECT_FALSE(parse_state("ACTIVE"));
}

TEST(PortText, EveryWidthAndLaneSpeedGivesItsRate) {
  for (const uint64_t lanes : {1, 2, 4, 8, 12}) {
    for (const uint64_t lane_tenths : {25, 50, 100, 140, 250, 500, 1000, 2000}) {
      const uint64_t tenths = lanes * lane_tenths;
      const std::string text =
          fmt::format("{}{} Gb/sec ({}X EDR)", tenths / 10, tenths % 10 != 0 ? ".5" : "", lanes);
      EXPECT_EQ(parse_rate(text), (Rate{tenths * 100'000'000 / 8, lanes})) << text;
    }
  }
}

TEST(PortText, OldKernelsRatesAreUnderstood) {
  EXPECT_EQ(parse_rate("10 Gb/sec (4X)"), (Rate{1'250'000'000, 4}));
  EXPECT_EQ(parse_rate("0 GB/sec"), Rate{});
  for (const char* text : {"", "fast", "100", "100 GB/sec", "-1 Gb/sec", "inf Gb/sec"}) {
    EXPECT_FALSE(parse_rate(text)) << text;
  }
}

TEST(PortText, ThePortGuidIsTheLowerHalfOfAGid) {
  EXPECT_EQ(parse_port_guid("fe80:0000:0000:0000:0c42:a103:0016:054c"), "0c42:a103:0016:054c");
  EXPECT_EQ(parse_port_guid("fe80:0000:0000:0000:0000:0000:0000:0000"), "");
  EXPECT_FALSE(parse_port_guid("fe80::1"));
}

TEST(PortText, NoiseIsNeverTakenForARateOrAGid) {
  testing::Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::string noise = random.bytes(40);
    EXPECT_EQ(parse_rate(noise).value_or(Rate{}), Rate{});
    EXPECT_FALSE(parse_port_guid(noise));
  }
}

}  // namespace
}  // namespace hca
