#include "exporter/config/address.h"
#include "exporter/views/metrics/negotiation.h"
#include "tests/fuzz/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hca::fuzzing::require;
  const std::string_view text = hca::fuzzing::text_of(data, size);
  if (hca::choose_format(text) == hca::Format::kOpenMetrics) {
    require(size >= std::string_view("application/openmetrics-text").size());
  }
  if (hca::accepts_gzip(text)) require(text.find_first_of("gG*") != std::string::npos);
  require(hca::patience_of(text).count() >= 0);
  if (const auto duration = hca::parse_duration(text)) {
    require(hca::parse_duration(hca::format_duration(*duration)) == *duration);
  }
  if (const auto address = hca::parse_address(text)) {
    require(hca::parse_address(address->text()).value().port == address->port);
  }
  return 0;
}
