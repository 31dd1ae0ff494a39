// The input is every page of an mlx5 port's registers at once.

#include <cmath>

#include "collectors/drivers/mlx5/phy_pages.h"
#include "collectors/redaction/rules.h"
#include "tests/fuzz/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hca::fuzzing::require;
  namespace mlx5 = hca::mlx5;
  const std::string_view page = hca::fuzzing::text_of(data, size);
  const auto features = mlx5::features_in(page);
  const auto lanes = mlx5::lanes_in(page);
  const auto down = mlx5::last_down_in(page);
  require(lanes.size() <= 8 && !mlx5::status_in(page).empty());
  require(down.side.empty() == down.reason.empty() && mlx5::link_losses_in(page) <= UINT32_MAX);

  hca::Batch batch;
  const hca::Labels port{{"device", "mlx5_0"}};
  mlx5::add_bit_errors(page, features, lanes.size(), port, batch);
  mlx5::add_resends(page, port, batch);
  mlx5::add_histogram(page, mlx5::bins_in(page), port, batch);
  mlx5::add_module(page, features.microwatts, lanes, port, batch);
  batch.drop_duplicates({});
  require(batch.problems().empty());
  for (const hca::Sample& sample : batch.samples()) require(std::isfinite(sample.value.real()));

  hca::StandIns stand_ins;
  std::string redacted(page);
  hca::redact_module_page(redacted, stand_ins);
  require(redacted.empty() || redacted.size() == size);
  return 0;
}
