#include "collectors/core/batch.h"

#include <gtest/gtest.h>

#include <cerrno>

#include "collectors/core/catalog.h"
#include "collectors/core/zero_guard.h"
#include "tests/unit/support/random_text.h"
#include "tests/unit/support/series.h"

namespace hca {
namespace {

constexpr Family kCounter{"a_total", Type::kCounter, "", "A."};
constexpr Family kGauge{"b", Type::kGauge, "", "B."};

TEST(Batch, KeepsTheFirstOfEachSeriesAndCountsTheRest) {
  testing::Random random(1);
  Batch batch;
  testing::Series first;
  for (int i = 0; i < 500; ++i) {
    const Family& family = random.below(2) == 0 ? kCounter : kGauge;
    const Labels labels = Labels().with("n", random.below(100));
    batch.add(family, labels, i);
    first.emplace(std::string(family.name) + "{" + std::string(labels.text()) + "}", i);
  }
  batch.drop_duplicates({});
  EXPECT_EQ(batch.samples().size(), first.size());
  EXPECT_EQ(testing::series_of(batch), first);
  EXPECT_EQ(batch.errors(Reason::kDuplicate), 500 - first.size());
}

TEST(Batch, FindsADuplicateAfterTheSeriesOfTheEarlierRead) {
  Batch earlier;
  earlier.add(kCounter, {}, 1);
  earlier.add(kGauge, {}, 2);
  Batch batch = earlier;
  batch.add(kCounter, {}, 3);
  batch.drop_duplicates(earlier);
  EXPECT_EQ(testing::series_of(batch), testing::series_of(earlier));
  EXPECT_EQ(batch.errors(Reason::kDuplicate), 1);
}

TEST(Batch, FailsAsAWholeOnlyWhenErrorsAreAllThatItHas) {
  Batch batch;
  EXPECT_EQ(batch.outcome(), Outcome::kOk);
  batch.read_error("file", {EIO, "broken"});
  EXPECT_EQ(batch.outcome(), Outcome::kFailed);
  batch.add(kGauge, {}, -3);
  EXPECT_EQ(batch.outcome(), Outcome::kOk);
  EXPECT_EQ(testing::series_of(batch).at("b{}"), -3);
}

TEST(Batch, AnObstacleOfDebugfsIsNoFailure) {
  Batch batch;
  batch.fail({Reason::kNotMounted, "", "", ""});
  EXPECT_EQ(batch.outcome(), Outcome::kUnavailable);
}

TEST(Catalog, GivesOneFamilyForEachName) {
  Catalog catalog;
  ASSERT_TRUE(catalog.add(kCounter));
  EXPECT_EQ(catalog.intern("a_total", Type::kCounter, "other help"), &kCounter);
  EXPECT_EQ(catalog.intern("c", Type::kGauge, ""), catalog.intern("c", Type::kGauge, ""));
}

TEST(Catalog, RefusesWhatWouldSpoilThePage) {
  Catalog catalog;
  ASSERT_TRUE(catalog.add(kCounter));
  ASSERT_TRUE(catalog.add(kGauge));
  for (const char* name : {"a", "a_total", "a_created", "", "1x", "_x", "x-y"}) {
    EXPECT_FALSE(catalog.intern(name, Type::kGauge, "")) << name;
  }
  EXPECT_FALSE(catalog.intern("b_total", Type::kCounter, ""));
  EXPECT_FALSE(catalog.intern("b_info", Type::kInfo, ""));
  EXPECT_FALSE(catalog.intern("no_suffix", Type::kCounter, ""));
}

TEST(ZeroGuard, BelievesAFallToZeroOnlyTheSecondTime) {
  ZeroGuard guard;
  std::string verdicts;
  for (const uint64_t value : {0, 5, 0, 6, 0, 0, 0, 1})
    verdicts += guard.believes(value) ? 'y' : 'n';
  EXPECT_EQ(verdicts, "yynynyyy");
}

}  // namespace
}  // namespace hca
