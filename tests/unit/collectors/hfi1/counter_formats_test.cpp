#include "collectors/drivers/hfi1/counter_formats.h"

#include <gtest/gtest.h>

namespace hca::hfi1 {
namespace {

using Names = std::vector<std::string>;

TEST(CounterNames, AGarbledLineKeepsItsPlace) {
  EXPECT_EQ(parse_counter_names("TxPkt\n\nPio Reserved 31\n"),
            (Names{"TxPkt", "", "Pio Reserved 31"}));
  EXPECT_EQ(parse_counter_names(std::string_view("TxPkt\n\0", 7)), Names{"TxPkt"});
  EXPECT_EQ(parse_counter_names(""), Names{});
  EXPECT_FALSE(parse_counter_names(std::string(10'000, '\n')));
}

TEST(CounterValues, AreEightBytesForEachName) {
  const std::vector<uint64_t> values{1, UINT64_MAX, 0x0a00000000000000};
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), 24);
  EXPECT_EQ(parse_counter_values(bytes, 3), values);
  EXPECT_FALSE(parse_counter_values(bytes, 2));
  EXPECT_FALSE(parse_counter_values(bytes, 4));
  EXPECT_FALSE(parse_counter_values(bytes.substr(0, 23), 2));
  EXPECT_TRUE(parse_counter_values("", 0));
}

TEST(CounterName, KnownIndexesAreSplitOff) {
  EXPECT_EQ(parse_counter_name("TxWaitVL15"), (CounterName{"TxWaitVL", "vl", 15}));
  EXPECT_EQ(parse_counter_name("XmitDscdVl0,32"), (CounterName{"XmitDscdVl", "vl", 0}));
  EXPECT_EQ(parse_counter_name("SDMAInt12,32"), (CounterName{"SDMAInt", "engine", 12}));
  EXPECT_EQ(parse_counter_name("RcvHdrOvr159"), (CounterName{"RcvHdrOvr", "context", 159}));
  EXPECT_EQ(parse_counter_name("DcCrcLn3"), (CounterName{"DcCrcLn", "lane", 3, true}));
}

TEST(CounterName, OtherDigitsBelongToTheName) {
  for (const char* name : {"SeqDrop0", "TxLaunchFifo3CorErr", "Tx Egress Reserved 10", "42"}) {
    EXPECT_EQ(parse_counter_name(name), CounterName{name});
  }
  EXPECT_EQ(parse_counter_name("DcEsc0Plus2"), (CounterName{"DcEsc0Plus2", "", 0, true}));
}

TEST(CounterName, OnlySomeLinkCountersComeFromTheController) {
  for (const char* name : {"DcTotCrc", "DcEsc1", "DcGoodLTP", "DcStsTxMbe"}) {
    EXPECT_TRUE(parse_counter_name(name)->fails_as_zero) << name;
  }
  for (const char* name : {"DcRecvErr", "DcRcvFlits", "DcMarkFcnVl0", "TxWait"}) {
    EXPECT_FALSE(parse_counter_name(name)->fails_as_zero) << name;
  }
}

TEST(CounterName, BinaryIsRefused) {
  for (const std::string& name : Names{"", "Tx\xffPkt", "Tx\x01", std::string(65, 'x')}) {
    EXPECT_FALSE(parse_counter_name(name));
  }
}

}  // namespace
}  // namespace hca::hfi1
