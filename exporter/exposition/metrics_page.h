#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "collectors/kernel/process_usage.h"
#include "exporter/exposition/compressor.h"
#include "exporter/exposition/own_metrics.h"
#include "exporter/exposition/writer.h"
#include "exporter/scrape/engine.h"

namespace hca {

inline constexpr Family kHttpRequests{"hca_exporter_http_requests_total", Type::kCounter, "code",
                                      "Requests to the scrape listener, by status code."};

// A scrape and the daemon's own metrics as one page. Pages are rendered one at a time, so that a
// flood of scrapes takes one core and one buffer. Thread-safe.
class MetricsPage {
 public:
  // Those that describe the daemon itself.
  static std::vector<const Family*> families();

  MetricsPage(Engine& engine, OwnMetrics& own_metrics, Log& log, Writer::Filter shows,
              std::string_view version);

  std::string render(const Snapshot& scrape, Format format, bool gzip);

 private:
  Batch describe_daemon(const Snapshot& scrape);

  Engine& engine_;
  OwnMetrics& own_metrics_;
  Log& log_;
  ProcessUsage process_;
  std::map<const Collector*, Labels> collector_labels_;

  std::mutex mutex_;
  Writer writer_;
  Compressor compressor_;
};

}  // namespace hca
