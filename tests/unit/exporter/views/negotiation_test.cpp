#include "exporter/views/metrics/negotiation.h"

#include <gtest/gtest.h>

namespace hca {
namespace {

using namespace std::chrono_literals;

TEST(Negotiation, PrometheusGetsOpenMetricsEvenWhenItPrefersProtobuf) {
  for (const char* accept :
       {"application/openmetrics-text;version=1.0.0,application/openmetrics-text;version=0.0.1;"
        "q=0.75,text/plain;version=0.0.4;q=0.5,*/*;q=0.1",
        "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;q=0.7,"
        "application/openmetrics-text;version=1.0.0;escaping=allow-utf-8;q=0.6,*/*;q=0.2",
        "text/plain;q=0.1, Application/OpenMetrics-Text; version=\"1.0.0\""}) {
    EXPECT_EQ(choose_format(accept), Format::kOpenMetrics) << accept;
  }
}

TEST(Negotiation, EveryoneElseGetsClassicText) {
  for (const char* accept : {"", "*/*", "text/html", ";,;", "application/openmetrics-text;q=0",
                             "application/openmetrics-text;version=2.0.0",
                             "application/openmetrics-text;q=0.5,text/plain"}) {
    EXPECT_EQ(choose_format(accept), Format::kClassic) << accept;
  }
}

TEST(Negotiation, GzipIsUsedOnlyWhereItIsWelcome) {
  for (const char* yes : {"gzip", "deflate, GZIP;q=0.5", "*"})
    EXPECT_TRUE(accepts_gzip(yes)) << yes;
  for (const char* no : {"", "identity", "gzip;q=0, *", "notgzip"})
    EXPECT_FALSE(accepts_gzip(no)) << no;
}

TEST(Negotiation, TheScrapersTimeoutLeavesTimeToReply) {
  EXPECT_EQ(patience_of("10"), 9500ms);
  EXPECT_EQ(patience_of("0.5"), 400ms);
  for (const char* junk : {"", "soon", "-1", "0", "nan", "99999999999999999999"}) {
    EXPECT_EQ(patience_of(junk), Duration::max()) << junk;
  }
}

}  // namespace
}  // namespace hca
