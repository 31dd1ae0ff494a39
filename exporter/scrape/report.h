#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// What one collector said about one target.
struct Report {
  const Collector* collector = nullptr;
  std::string device;
  Outcome outcome = Outcome::kOk;
  Batch batch;  // the reader's samples, then the hca_exporter_* ones that describe the read
  ErrorCounts errors_so_far{};
  Clock::time_point started;
  Clock::time_point finished;
};

struct Scrape {
  std::shared_ptr<const Host> host;  // null if even the first survey did not return
  std::vector<std::shared_ptr<const Report>> reports;
  Clock::time_point deadline{};  // for whatever else the reply waits for
};

}  // namespace hca
