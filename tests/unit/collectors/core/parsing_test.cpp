#include <fmt/format.h>
#include <gtest/gtest.h>
#include <utf8.h>

#include "base/duration.h"
#include "base/numbers.h"
#include "collectors/core/naming.h"
#include "model/labels.h"
#include "tests/unit/support/random_text.h"

namespace hca {
namespace {

using namespace std::chrono_literals;
using testing::Random;

TEST(Numbers, EveryUnsignedValueSurvivesTheKernelsFormats) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const uint64_t value = i == 0 ? UINT64_MAX : random.number();
    EXPECT_EQ(parse_decimal(fmt::format("{}\n", value)), value);
    EXPECT_EQ(parse_number(fmt::format("{:#x}\n", value)), value);
    EXPECT_EQ(parse_hex(fmt::format("{:02x}", value)), value);
  }
}

TEST(Numbers, WhatIsNotWhollyANumberIsRefused) {
  for (const char* text : {"", "\n", "-1", "+1", "1 2", "12abc", "0x", "1.5", "N/A (no PMA)",
                           "18446744073709551616"}) {
    EXPECT_FALSE(parse_number(text)) << text;
  }
  for (const char* text : {"nan", "inf", "1e3", ""}) EXPECT_FALSE(parse_real(text)) << text;
}

TEST(Numbers, ALeadingZeroIsNotOctal) { EXPECT_EQ(parse_number("010"), 10U); }

TEST(Durations, AreWrittenAsInPrometheus) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("1m30s"), 90s);
  EXPECT_EQ(parse_duration("1w1d"), 8 * 24h);
  EXPECT_EQ(parse_duration("0"), 0s);
  for (const char* text :
       {"", "5", "s", "1.5s", "-1s", "1s1m", "1s1s", "5 s", "5S", "11y", "99999999999999999999s"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Durations, SurviveFormatting) {
  Random random(2);
  for (int i = 0; i < 2000; ++i) {
    const Duration duration(random.number() % 300'000'000'000);
    EXPECT_EQ(parse_duration(format_duration(duration)), duration);
  }
}

TEST(Naming, FollowsTheDocumentedRule) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"RxICrcErr,32", "rx_i_crc_err"},
      {"SDmaHaltErr", "sdma_halt_err"},
      {"PioSDmaErr", "pio_sdma_err"},
      {"H/W_Errs", "hw_errs"},
      {"RxECNMrkd", "rx_ecn_mrkd"},
      {"ip4InOctets", "ip4_in_octets"},
      {"TxLaunchFifo3CorErr", "tx_launch_fifo3_cor_err"},
      {"MISC_PLL_LOCK_FAIL_ERR", "misc_pll_lock_fail_err"},
      {"Cce LATriggered", "cce_la_triggered"},
      {"Rcvd Out of order packets", "rcvd_out_of_order_packets"},
      {"out_of_buffer", "out_of_buffer"},
      {"  odd--name!", "odd_name"},
      {"\xff\xfe", ""}};
  for (const auto& [name, expected] : cases) EXPECT_EQ(metric_name_part(name), expected) << name;
}

TEST(Naming, AnyBytesGiveALegalAndStableName) {
  Random random(3);
  for (int i = 0; i < 5000; ++i) {
    const std::string part = metric_name_part(random.bytes(24));
    EXPECT_EQ(part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"), std::string::npos);
    EXPECT_EQ(part.find("__"), std::string::npos);
    EXPECT_FALSE(part.starts_with('_') || part.ends_with('_'));
    EXPECT_EQ(metric_name_part(part), part);
  }
}

TEST(LabelText, EscapesQuotesBackslashesAndNewlines) {
  EXPECT_EQ(Labels({{"a", "x\"y\\z\n"}}).with("port", 2).text(), R"(a="x\"y\\z\n",port="2")");
}

TEST(LabelText, AnyBytesGiveOneBoundedLineOfValidUtf8) {
  Random random(4);
  for (int i = 0; i < 2000; ++i) {
    const std::string text(Labels({{"a", random.bytes(400)}}).text());
    EXPECT_TRUE(utf8::is_valid(text));
    EXPECT_EQ(text.find_first_of(std::string("\n\r\0", 3)), std::string::npos);
    EXPECT_LE(text.size(), 3 * Labels::kMaxValueBytes + 4);
  }
}

}  // namespace
}  // namespace hca
