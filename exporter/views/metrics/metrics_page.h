#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "collectors/host/process_usage.h"
#include "exporter/sampling/engine.h"
#include "exporter/views/metrics/compressor.h"
#include "exporter/views/metrics/own_metrics.h"
#include "exporter/views/metrics/rate_guard.h"
#include "exporter/views/metrics/writer.h"

namespace hca {

// A scrape and the daemon's own metrics as one page. Pages are rendered one at a time, so that a
// flood of scrapes takes one core and one buffer. Thread-safe.
class MetricsPage {
 public:
  // Those that describe the daemon itself.
  static std::vector<const Family*> families();

  MetricsPage(Engine& engine, OwnMetrics& own_metrics, Log& log, Writer::Filter shows,
              Duration shortest_rate, std::string_view version);

  std::string render(const Snapshot& scrape, Format format, bool gzip);

 private:
  Batch describe_daemon(const Snapshot& scrape);

  Engine& engine_;
  OwnMetrics& own_metrics_;
  Log& log_;
  ProcessUsage process_;
  std::map<const Collector*, Labels> collector_labels_;

  std::mutex mutex_;
  RateGuard rate_guard_;
  Writer writer_;
  Compressor compressor_;
};

}  // namespace hca
