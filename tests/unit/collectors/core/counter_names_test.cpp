#include <gtest/gtest.h>

#include "collectors/drivers/table.h"
#include "model/counters.h"

namespace hca {
namespace {

// Otherwise its counts would vanish from the history, and from a state that another host sends.
TEST(CounterNames, EveryFamilyWithAKindIsFoundByItsName) {
  size_t tried = 0;
  for (const Collector& collector : all_collectors()) {
    for (const Family* family : collector.families) {
      if (family->kind == CounterKind::kNone) continue;
      Counter counter{family};
      do {
        EXPECT_EQ(Counter::named(counter.name()), counter) << counter.name();
        ++counter.variant;
        ++tried;
      } while (!counter.variant_name().empty());
    }
  }
  EXPECT_GT(tried, 40U);
}

}  // namespace
}  // namespace hca
