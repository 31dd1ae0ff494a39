#include "exporter/views/metrics/rate_guard.h"

#include <gtest/gtest.h>

#include <random>

#include "model/families/port.h"
#include "model/families/port_counters.h"

namespace hca {
namespace {

Clock::time_point at_second(double second) {
  return Clock::time_point(std::chrono::hours(1)) + Duration(static_cast<int64_t>(second * 1000));
}

// Whether a sample that was read `lag` seconds after the start of its scrape is written.
bool writes(RateGuard& guard, double asked, double lag,
            const Family& family = family::kPortReceiveBytes) {
  Report report;
  report.min_interval = Duration(100);
  report.started = at_second(asked + std::min(lag, 0.0));
  report.finished = at_second(asked + std::max(lag, 0.0));
  report.batch.add({Integer{1}, &family, {}}, at_second(asked + lag));
  guard.begin(at_second(asked));
  const auto kept = guard.trim(report);
  return !kept || !kept->samples().empty();
}

TEST(RateGuard, OnlyGaugesAndErrorsMayBeOld) {
  RateGuard guard(std::chrono::seconds(7));
  EXPECT_FALSE(writes(guard, 0, -2));
  EXPECT_TRUE(writes(guard, 1, -2, family::kPortSymbolErrors));
  EXPECT_TRUE(writes(guard, 2, -2, family::kPortRate));
}

TEST(RateGuard, AHostThatStaysSlowGetsItsCountersBack) {
  RateGuard guard(std::chrono::seconds(7));
  for (int second = 0; second <= 30; second += 15) EXPECT_TRUE(writes(guard, second, 0));
  EXPECT_FALSE(writes(guard, 45, 3));
  for (int second = 60; second < 300; second += 15) EXPECT_TRUE(writes(guard, second, 3));
}

TEST(RateGuard, AnyTwoValuesGiveARateWithin15Percent) {
  for (const unsigned interval : {1, 5, 15}) {
    std::mt19937 random(interval);
    RateGuard guard(std::chrono::seconds(7));
    writes(guard, -10, 0);
    std::vector<std::pair<double, double>> written;
    double usual = 0;
    for (unsigned asked = 0; asked < 600 * interval; asked += interval) {
      if (random() % 20 == 0) usual = std::uniform_real_distribution(-2.0, 4.5)(random);
      const double lag = usual + std::uniform_real_distribution(0.0, 0.5)(random);
      if (writes(guard, asked, lag)) written.emplace_back(asked, asked + lag);
    }
    EXPECT_GT(written.size(), 100U);
    for (const auto& [from, first] : written) {
      for (const auto& [to, last] : written) {
        if (to - from < 7) continue;
        ASSERT_NEAR((last - first) / (to - from), 1, 0.15) << from << " to " << to;
      }
    }
  }
}

}  // namespace
}  // namespace hca
