#include "collectors/drivers/mlx5/object_formats.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/unit/support/kernel.h"
#include "tests/unit/support/tree.h"

namespace hca::mlx5 {
namespace {

using namespace std::string_view_literals;

TEST(QpWords, KnownOnesPass) {
  EXPECT_EQ(qp_state("RTS\n"), "RTS");
  EXPECT_EQ(qp_state("SQ_DRAINING\n"), "SQ_DRAINING");
  EXPECT_EQ(qp_transport("RAW_ETHERTYPE\n"), "RAW_ETHERTYPE");
}

TEST(QpWords, TheDriversCMeansUC) { EXPECT_EQ(qp_transport("C\n"), "UC"); }

TEST(QpWords, FailedQueriesAndStackBytesAreUnknown) {
  for (const auto text : {"0x0\n"sv, "Invalid QP state\n"sv, "Invalid transport type\n"sv,
                          "Invalid transport\0\xff\x88\"\n\x01"sv, "RTS RC\n"sv, ""sv}) {
    EXPECT_EQ(qp_state(text), "unknown");
    EXPECT_EQ(qp_transport(text), "unknown");
  }
}

TEST(BondWords, InvalidIsUnknown) {
  EXPECT_EQ(bond_type("multiport_eswitch\n"), "multiport_eswitch");
  EXPECT_EQ(bond_type("invalid\n"), "unknown");
  EXPECT_EQ(bond_port_selection("hash\n"), "hash");
}

TEST(Objects, AreListedByHexNumber) {
  testing::Tree tree;
  testing::FakeKernel kernel;
  tree.directory("QPs/0x1a3").directory("QPs/0x0").directory("QPs/other").directory("QPs/0xzz");
  auto numbers = list_objects(kernel, tree.root(), kQps).value();
  std::ranges::sort(numbers);
  EXPECT_EQ(numbers, (std::vector<uint64_t>{0, 419}));
  EXPECT_EQ(object_name(419), "0x1a3");
  EXPECT_EQ(object_name(0), "0x0");
  EXPECT_EQ(list_objects(kernel, tree.root(), kCqs).error().code, ENOENT);
}

}  // namespace
}  // namespace hca::mlx5
