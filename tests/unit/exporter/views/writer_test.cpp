#include "exporter/views/metrics/writer.h"

#include <gtest/gtest.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <cmath>
#include <limits>

#include "base/text.h"
#include "collectors/drivers/table.h"
#include "exporter/cli/runtime.h"
#include "tests/unit/support/random_text.h"

namespace hca {
namespace {

constexpr Family kCounter{"a_total", Type::kCounter, "", "Counts."};
constexpr Family kGauge{"b", Type::kGauge, "", "Gauges."};
constexpr Family kInfo{"c_info", Type::kInfo, "", "Say \"hi\"\\\n"};
constexpr Family kUntyped{"d", Type::kUntyped, "", "Unsure."};

std::string page_of(std::span<const Batch* const> batches, Format format, Writer& writer) {
  std::string page;
  writer.write(batches, format, [&](std::string_view piece) { page += piece; });
  return page;
}

std::string page_of(const Batch& batch, Format format, Writer&& writer = Writer()) {
  return page_of(std::array{&batch}, format, writer);
}

std::string written(Value value) {
  Batch batch;
  batch.add(kGauge, {}, value);
  return std::string(split(page_of(batch, Format::kClassic), " \n").back());
}

TEST(Writer, EachFormatHasItsOwnTypesEscapesAndEnding) {
  Batch batch;
  for (const Family* family : {&kUntyped, &kInfo, &kCounter}) batch.add(*family, {}, 1);
  EXPECT_EQ(page_of(batch, Format::kClassic), R"(# HELP a_total Counts.
# TYPE a_total counter
a_total 1
# HELP c_info Say "hi"\\\n
# TYPE c_info gauge
c_info 1
# HELP d Unsure.
# TYPE d untyped
d 1
)");
  EXPECT_EQ(page_of(batch, Format::kOpenMetrics), R"(# HELP a Counts.
# TYPE a counter
a_total 1
# HELP c Say \"hi\"\\\n
# TYPE c info
c_info 1
# HELP d Unsure.
# TYPE d unknown
d 1
# EOF
)");
}

TEST(Writer, NumbersAreExact) {
  EXPECT_EQ(written(Integer{9007199254740993}), "9007199254740993");
  EXPECT_EQ(written(Integer{UINT64_MAX}), "18446744073709551615");
  EXPECT_EQ(written(Integer{UINT64_MAX} * 4), "73786976294838206460");
  EXPECT_EQ(written(0.07), "0.07");
  EXPECT_EQ(written(std::nan("")), "NaN");
  EXPECT_EQ(written(-std::numeric_limits<double>::infinity()), "-Inf");
}

TEST(Writer, AnExcludedNameLeavesNoTrace) {
  Batch batch;
  batch.add(kCounter, {}, 1);
  EXPECT_EQ(page_of(batch, Format::kClassic,
                    Writer([](const Family& family) { return family.name != "a_total"; })),
            "");
}

// One writer for all rounds, so that anything left over from an earlier page would show.
TEST(Writer, AgreesWithPrometheusCppOnRandomPages) {
  testing::Random random(1);
  Writer writer;
  for (int round = 0; round < 200; ++round) {
    std::vector<prometheus::MetricFamily> reference{
        {"a_total", "Counts.", prometheus::MetricType::Counter, {}},
        {"b", "Gauges.", prometheus::MetricType::Gauge, {}}};
    std::array<Batch, 3> batches;
    for (Batch& batch : batches) {
      for (uint64_t left = random.below(10); left > 0; --left) {
        const size_t which = random.below(2);
        const std::string label = random.bytes(20);
        const uint64_t value = random.number() % 1'000'000'000'000'000;  // exact as a double
        batch.add(which == 0 ? kCounter : kGauge, {{"l", label}}, value);
        prometheus::ClientMetric& metric = reference[which].metric.emplace_back();
        metric.label = {{"l", clean_text(label)}};
        metric.counter.value = metric.gauge.value = static_cast<double>(value);
      }
    }
    std::erase_if(reference, [](const auto& family) { return family.metric.empty(); });
    const std::array<const Batch*, 3> pointers{&batches[0], &batches[1], &batches[2]};
    EXPECT_EQ(page_of(pointers, Format::kClassic, writer),
              prometheus::TextSerializer().Serialize(reference));
  }
}

TEST(Families, NoneThatWeDeclareClashesWithAnother) {
  Catalog catalog;
  const auto registered = register_families(all_collectors(), catalog);
  EXPECT_TRUE(registered) << registered.error().message;
}

}  // namespace
}  // namespace hca
