#include "collectors/drivers/hfi1/text_formats.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "collectors/drivers/hfi1/opcode_names.h"
#include "collectors/kernel/lines.h"

namespace hca::hfi1 {
namespace {

TEST(OpcodeNames, FollowTheBaseTransportHeader) {
  const std::pair<uint8_t, std::string_view> expected[] = {
      {0x00, "RC_SEND_FIRST"},
      {0x0a, "RC_RDMA_WRITE_ONLY"},
      {0x10, "RC_RDMA_READ_RESPONSE_ONLY"},
      {0x14, "RC_FETCH_ADD"},
      {0x17, "RC_SEND_ONLY_WITH_INVALIDATE"},
      {0x1d, "RC_ATOMIC_WRITE"},
      {0x2b, "UC_RDMA_WRITE_ONLY_WITH_IMMEDIATE"},
      {0x64, "UD_SEND_ONLY"},
      {0x65, "UD_SEND_ONLY_WITH_IMMEDIATE"},
      {0x80, "CNP"},
      {0xe0, "TID_RDMA_WRITE_REQ"},
      {0xe7, "TID_RDMA_ACK"}};
  for (const auto& [opcode, name] : expected) EXPECT_EQ(opcode_name(opcode), name);
  for (const uint8_t gap : {0x15, 0x18, 0x2c, 0x60, 0x66, 0x81, 0xe8, 0xff}) {
    EXPECT_EQ(opcode_name(gap), "UNKNOWN");
  }
}

TEST(OpcodeNames, EachLeadsBackToItsOpcode) {
  for (unsigned opcode = 0; opcode < 256; ++opcode) {
    const std::string name = opcode_name(opcode);
    EXPECT_EQ(opcode_named(name), name == "UNKNOWN" ? std::nullopt : std::optional(opcode));
  }
  EXPECT_EQ(opcode_named("rc_send_only"), 0x04);
  EXPECT_EQ(opcode_named("RC_"), std::nullopt);
  EXPECT_EQ(opcode_number(0), "0x00");
  EXPECT_EQ(opcode_number(0x0a), "0x0a");
}

TEST(OpcodeStats, OpcodeIsHexAndCountsAreDecimal) {
  EXPECT_EQ(parse_opcode_line("64 311/90812"), (OpcodeTraffic{100, 311, 90812}));
  EXPECT_EQ(parse_opcode_line("ff 18446744073709551615/010"), (OpcodeTraffic{255, UINT64_MAX, 10}));
}

TEST(OpcodeStats, GarbledLinesAreRefused) {
  for (const char* line : {"0a", "0a 1820", "0a 1820/", "0a /5", "100 1/2", "zz 1/2", "0a -1/2",
                           "0a 1/2/3", "0a 1/2 3", "0x 1/2", "0a 18446744073709551616/1"}) {
    EXPECT_FALSE(parse_opcode_line(line)) << line;
  }
}

TEST(OpcodeStats, DamageToOneLineLeavesTheOthers) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    const OpcodeTraffic first{static_cast<uint8_t>(random()), random(), random()};
    const OpcodeTraffic last{static_cast<uint8_t>(random()), random(), random()};
    std::string noise = "?";
    while (random() % 40 != 0) noise += static_cast<char>(' ' + random() % 224);
    const auto lines =
        parse_lines(fmt::format("{:02x} {}/{}\n{}\n{:02x} {}/{}\n", first.opcode, first.packets,
                                first.bytes, noise, last.opcode, last.packets, last.bytes),
                    parse_opcode_line);
    ASSERT_TRUE(lines);
    EXPECT_EQ(lines->records, (std::vector{first, last}));
    EXPECT_EQ(lines->errors.size(), 1U);
  }
}

TEST(Lines, EmptyFileIsValidAndOneOfJunkIsRefused) {
  EXPECT_TRUE(parse_lines("", parse_opcode_line)->errors.empty());
  std::string junk;
  for (size_t i = 0; i < kMaxGarbledLines; ++i) junk += "junk\n";
  EXPECT_TRUE(parse_lines(junk, parse_opcode_line));
  EXPECT_FALSE(parse_lines(junk + "junk\n", parse_opcode_line));
  EXPECT_EQ(parse_lines("0a 1/2" + std::string(2000, ' '), parse_opcode_line)->errors.size(), 1U);
}

TEST(FaultStats, HasBothDirections) {
  EXPECT_EQ(parse_fault_line("0a 1820/7527520 (faults rx:3 faults: tx:5)"),
            (OpcodeFaults{10, 3, 5}));
  for (const char* line : {"0a 1820/7527520", "7", "0a 1/2 (faults rx:3)", "(faults rx:3 tx:5)",
                           "0a 1/2 (faults rx:3 faults: tx:5"}) {
    EXPECT_FALSE(parse_fault_line(line)) << line;
  }
}

TEST(ContextStats, FirstRecordMayHaveLostASpace) {
  EXPECT_EQ(parse_lines(" 0:7\n  12:88213\n", parse_context_line)->records,
            (std::vector<ContextTraffic>{{0, 7}, {12, 88213}}));
  for (const char* line : {"  1", "  1:", "  :5", "  a:5", "  1:2:3"}) {
    EXPECT_FALSE(parse_context_line(line)) << line;
  }
}

TEST(QpStats, EveryGenerationGivesTheSameFields) {
  const char* lines[] = {
      "N 3 B QP26 R 2 RC 3 0 0 f=40 1 0 14 57 57 PSN 3c1 3c4 3c4 3c4 3c3 (8 8 9 9 11 129) QP44 LID "
      "5 SL 0 MTU 8192 7 14 7 SDE ffff88085a1c2400,3",
      "N 3 B QP 1a R 2 RC 3 0 W 1 2 3 4 f=40 pf=0 1 0 0 14 57 57 SPSN 3c1 3c4 3c4 3c4 3c3 RPSN 9f "
      "S(8 8 9 9 11 129 125) R(0 0 17) RQP 2c LID 5 SL 0 MTU 8192 7 7 7 7 RCD 1",
      "N 3 B QP 1a R 2 RC 3 0 f=40 1 0 0 14 57 57 SPSN 3c1 3c4 3c4 3c4 3c3 RPSN 9f S(8 8 9 9 11 "
      "129 125) R(0 0 17) RQP 2c LID 5 SL 0 MTU 8192 7 7 7 7 SDE (____ptrval____),3 SC "
      "00000000b07e12c4,2 SCQ 8 8 PID 4711 OS a 11 E 0 0 0 RNR 12 RQ 513"};
  for (const char* line : lines) {
    EXPECT_EQ(parse_qp_line(line), (Qp{"RC", "RTS", true, SendQueue{3, 129}})) << line;
  }
}

TEST(QpStats, SendQueueWrapsAndIsUnknownIfImpossible) {
  EXPECT_EQ(parse_qp_line("N 0 B QP 1 R 1 UD 6 S(127 127 0 1 2 129 0)"),
            (Qp{"UD", "ERR", true, SendQueue{4, 129}}));
  for (const std::string ring : {"", "S(0 0 0 0 0 0 0)", "S(0 0 0 0 9 5 0)", "S(1 2 3)"}) {
    EXPECT_EQ(parse_qp_line("N 0 I QP 1 R 1 GSI 1 " + ring), (Qp{"GSI", "INIT", false, {}}));
  }
}

TEST(QpStats, UnknownWordsNeverBecomeLabels) {
  for (const char* line : {"N 0 I QP 1 R 1 (null) 3", "N 0 I QP 1 R 1 RC 7", "N 0 X QP 1 R 1 RC 3",
                           "N 0 I QP 1 R 1 RC", "N 28 QP26 RC 3 0 0"}) {
    EXPECT_FALSE(parse_qp_line(line)) << line;
  }
}

TEST(Sdes, DescriptorsAreSkippedAndDepthWrapsAt32Bits) {
  const auto lines = parse_lines(
      "SDE 0 CPU 3 STE s99_Running C 0x3 S 0x0 T(HW) 0x2a TXT 18 TXH 18 DT 2 DH 4294967295 FLNE 0 "
      "DQF 9 SLC 0x10ffff\n"
      "\tdesc[0]: flags:--F- addr:0x00000008 gen:1 len:64 bytes\n"
      "\t\tahgidx: 0 ahgmode: 0\n"
      "SDE 15 CPU 4 STE s77_New DT 5 DH 5 FLNE 0 DQF 0\n"
      "SDE 16 CPU 4 STE s20_Idle DT 5\n",
      parse_sdma_line);
  EXPECT_EQ(lines->records,
            (std::vector<SdmaEngine>{{0, "s99_Running", 3, 9}, {15, "unknown", 0, 0}}));
  EXPECT_EQ(lines->errors.size(), 1U);
}

std::string dump(std::string_view vendor) {
  return fmt::format(
      "PWR:1.5W\nTECH:2M Cu NoEq\nVendor:{}\nOUI:FC7CE7\nPart#:10131941-2020LF \nRev:A \n"
      "Atten:6, 9\nSerial:CN1515FA102L0042\nDate:150412\nLot:  \n 0D 00 23\n",
      vendor);
}

TEST(CableDump, FieldsLoseTheirPadding) {
  EXPECT_EQ(parse_cable(dump("FCI Electronics ")).value(),
            (Cable{"FCI Electronics", "10131941-2020LF", "CN1515FA102L0042"}));
}

TEST(CableDump, CableBytesStayInTheirField) {
  EXPECT_EQ(parse_cable(dump("\xff\x1b\nSerial:forged")).value(),
            (Cable{"???Serial:forged", "10131941-2020LF", "CN1515FA102L0042"}));
}

TEST(CableDump, EmptyMeansNoCable) {
  EXPECT_EQ(parse_cable("").value(), std::nullopt);
  EXPECT_FALSE(parse_cable("PWR:1.5W\nVendor:cut short"));
}

}  // namespace
}  // namespace hca::hfi1
