#include "exporter/admin/baselines.h"

#include <gtest/gtest.h>

namespace hca {
namespace {

constexpr Family kBytes{"rdma_bytes_total", Type::kCounter, "device", "Bytes."};

class BaselinesTest : public ::testing::Test {
 protected:
  // A read that began at `second`. With no value, it failed.
  Snapshot scrape(int second, std::optional<Integer> bytes, uint64_t inode = 1) const {
    auto adapter = std::make_shared<Device>();
    adapter->name = "a";
    adapter->inode = inode;
    auto host = std::make_shared<Host>();
    host->devices = {adapter};
    auto report = std::make_shared<Report>();
    report->collector = &collector_;
    report->device = "a";
    report->started += std::chrono::seconds(second);
    report->outcome = bytes ? Outcome::kOk : Outcome::kFailed;
    if (bytes) report->batch.add(kBytes, {{"device", "a"}}, Value(*bytes));
    return {host, {report}};
  }

  std::optional<uint64_t> since(Snapshot now) {
    baselines_.apply(now, true);
    if (now.reports().empty()) return std::nullopt;
    return static_cast<uint64_t>(now.reports()[0]->batch.samples()[0].value.whole());
  }

  Collector collector_{.name = "c", .help = ""};
  Baselines baselines_;
};

TEST_F(BaselinesTest, SubtractionIsExactBeyond64Bits) {
  const Integer huge = Integer{UINT64_MAX} * 4;
  ASSERT_TRUE(baselines_.take("a", scrape(1, huge)));
  EXPECT_EQ(since(scrape(2, huge + 1)), 1U);
}

TEST_F(BaselinesTest, AnOlderReadIsNotMistakenForAReset) {
  ASSERT_TRUE(baselines_.take("a", scrape(5, 100)));
  EXPECT_EQ(since(scrape(4, 90)), std::nullopt);
  EXPECT_EQ(since(scrape(6, 110)), 10U);
}

TEST_F(BaselinesTest, CountersThatCouldNotBeReadThenAreLeftOut) {
  ASSERT_TRUE(baselines_.take("a", scrape(1, std::nullopt)));
  EXPECT_EQ(since(scrape(2, 100)), std::nullopt);
}

TEST_F(BaselinesTest, AnotherAdapterOfTheSameNameHasNone) {
  ASSERT_TRUE(baselines_.take("a", scrape(1, 100)));
  EXPECT_EQ(since(scrape(2, 150, 2)), 150U);
}

}  // namespace
}  // namespace hca
