#include <gtest/gtest.h>

#include "collectors/drivers/hns/hns.h"

namespace hca::hns {
namespace {

TEST(SwStat, IsKeyedByName) {
  EXPECT_EQ(parse_stat_line("ceqe                 --- 18233412"), (Stat{"ceqe", 18233412}));
  EXPECT_EQ(parse_stat_line("a_name_longer_than_twenty --- 0"),
            (Stat{"a_name_longer_than_twenty", 0}));
  EXPECT_EQ(parse_stat_line("NewThing/x           --- 3"), (Stat{"new_thing_x", 3}));
}

TEST(SwStat, GarbledLinesAreRefused) {
  for (const char* line : {"cmds --- -1", "cmds -- 1", "cmds ---", "--- 1", "cmds --- 1 2",
                           "cmds --- 0x10", "\xff --- 1", "/// --- 1"}) {
    EXPECT_FALSE(parse_stat_line(line)) << line;
  }
}

}  // namespace
}  // namespace hca::hns
