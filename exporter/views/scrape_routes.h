#pragma once

#include <functional>
#include <string>

#include "exporter/health/monitor.h"
#include "exporter/http/web_access.h"
#include "exporter/views/metrics/metrics_page.h"

namespace hca {

// What the scrape listener serves: the metrics, the status page, the API and the health check.
class ScrapeRoutes {
 public:
  struct Parts {
    std::span<const Collector> all_collectors;
    Engine& engine;
    MetricsPage& page;
    OwnMetrics& own_metrics;
    WebAccess& access;
    Monitor& monitor;
    const Policy& policy;
    std::function<void(Snapshot&, bool since_baseline)> amend;
    std::string telemetry_path;
    std::string_view version;
  };

  explicit ScrapeRoutes(Parts parts) : parts_(std::move(parts)) {}

  Response handle(const Request& request);

 private:
  Response route(const Request& request);
  Response metrics(const Request& request);
  Response status(const Request& request);
  Response host(const Request& request);
  Response events(const Request& request);
  // It makes a history that cannot be stored known.
  Look look(const Request& request, const Engine::Selection& wanted = nullptr);
  [[nodiscard]] Result<Engine::Selection> selection_of(const NameValues& query) const;

  Parts parts_;
};

}  // namespace hca
