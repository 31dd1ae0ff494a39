#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "exporter/health/monitor.h"
#include "exporter/http/web_access.h"
#include "exporter/views/metrics/metrics_page.h"

namespace hca {

// What the scrape listener serves: the metrics, the status page and the health check.
class ScrapeRoutes {
 public:
  struct Parts {
    std::span<const Collector> all_collectors;
    Engine& engine;
    MetricsPage& page;
    OwnMetrics& own_metrics;
    WebAccess& access;
    Monitor& monitor;
    std::function<void(Snapshot&, bool since_baseline)> amend;
    std::string telemetry_path;
    std::string_view version;
  };

  explicit ScrapeRoutes(Parts parts) : parts_(std::move(parts)) {}

  Response handle(const Request& request);

  // Cuts waiting scrapes short. They and later ones get 503, not a page of failed collectors.
  void stop();

 private:
  Response route(const Request& request);
  Response metrics(const Request& request);
  Response status();
  std::optional<Findings> judge(const Snapshot& scrape, const Engine::Selection& wanted);
  [[nodiscard]] Result<Engine::Selection> selection_of(const NameValues& query) const;

  Parts parts_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace hca
