#include "exporter/views/scrape_routes.h"

#include <prometheus/counter.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "exporter/views/metrics/finding_metrics.h"
#include "exporter/views/metrics/negotiation.h"
#include "exporter/views/status/status_page.h"
#include "model/families/exporter.h"

namespace hca {

Response ScrapeRoutes::handle(const Request& request) {
  Response response = parts_.access.serve(request, [&] { return route(request); });
  if (stopping_) response = {503, "The exporter is stopping.\n"};
  parts_.own_metrics.counter(family::kHttpRequests, {{"code", std::to_string(response.status)}})
      .Increment();
  return response;
}

void ScrapeRoutes::stop() {
  stopping_ = true;
  parts_.engine.interrupt();
}

Response ScrapeRoutes::route(const Request& request) {
  const std::string_view path = request.path();
  if (path != parts_.telemetry_path && path != "/" && path != "/-/healthy") {
    return {404, "Not found. The metrics are at " + parts_.telemetry_path + "\n"};
  }
  if (request.method() != "GET" && request.method() != "HEAD") {
    return {.status = 405, .body = "Use GET.\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  if (path == parts_.telemetry_path) return metrics(request);
  return path == "/" ? status() : Response{200, "Healthy.\n"};
}

Response ScrapeRoutes::metrics(const Request& request) {
  const NameValues query = request.query();
  const auto selection = selection_of(query);
  if (!selection) return {400, clean_text(selection.error().message) + "\n"};
  const auto since = std::ranges::find(query, "since", &NameValues::value_type::first);
  if (since != query.end() && since->second != "baseline") return {400, "Use since=baseline.\n"};
  Snapshot scrape = parts_.engine.scrape(
      patience_of(request.header("X-Prometheus-Scrape-Timeout-Seconds")), *selection);
  const auto findings = judge(scrape, *selection);
  parts_.amend(scrape, since != query.end());
  if (findings) add_finding_metrics(*findings, scrape);

  const Format format = choose_format(request.header("Accept"));
  const bool gzip = accepts_gzip(request.header("Accept-Encoding"));
  Response response{200, parts_.page.render(scrape, format, gzip), content_type(format)};
  if (gzip) response.headers.emplace_back("Content-Encoding", "gzip");
  return response;
}

Response ScrapeRoutes::status() {
  const Snapshot scrape = parts_.engine.scrape();
  const Overview overview = overview_of(scrape, judge(scrape, nullptr).value_or(Findings()));
  return {200,
          status_page(overview, parts_.telemetry_path, parts_.version),
          "text/html; charset=utf-8",
          {{"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"}}};
}

std::optional<Findings> ScrapeRoutes::judge(const Snapshot& scrape,
                                            const Engine::Selection& wanted) {
  // A scrape that was cut short says nothing about the adapters.
  if (stopping_) return std::nullopt;
  Monitor::Collectors left_out;
  for (const Engine::Enabled& enabled : parts_.engine.collectors()) {
    if (wanted && !wanted(*enabled.collector)) left_out.insert(enabled.collector->name);
  }
  return parts_.monitor.observe(scrape, left_out);
}

Result<Engine::Selection> ScrapeRoutes::selection_of(const NameValues& query) const {
  std::set<const Collector*> collected;
  std::set<const Collector*> excluded;
  for (const auto& [parameter, name] : query) {
    if (parameter != "collect[]" && parameter != "exclude[]") continue;
    const auto known = std::ranges::find(parts_.all_collectors, name, &Collector::name);
    if (known == parts_.all_collectors.end()) return failure("There is no collector " + name);
    const bool collects = parameter == "collect[]";
    if (collects &&
        std::ranges::count(parts_.engine.collectors(), &*known, &Engine::Enabled::collector) == 0) {
      return failure("That collector is off: start the exporter with --collector." + name);
    }
    (collects ? collected : excluded).insert(&*known);
  }
  if (collected.empty() && excluded.empty()) return nullptr;
  if (!collected.empty() && !excluded.empty()) {
    return failure("Use collect[] or exclude[], not both");
  }
  return [collected, excluded](const Collector& collector) {
    return collected.empty() ? !excluded.contains(&collector) : collected.contains(&collector);
  };
}

}  // namespace hca
