#include "exporter/views/scrape_routes.h"

#include <prometheus/counter.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "exporter/history/timeline.h"
#include "exporter/views/host_json.h"
#include "exporter/views/metrics/finding_metrics.h"
#include "exporter/views/metrics/negotiation.h"
#include "exporter/views/status/status_page.h"
#include "model/families/exporter.h"

namespace hca {

Response ScrapeRoutes::handle(const Request& request) {
  Response response = parts_.access.serve(request, [&] { return route(request); });
  // Not a page of failed collectors, for a scrape that was cut short.
  if (parts_.monitor.is_stopping()) response = {503, "The exporter is stopping.\n"};
  parts_.own_metrics.counter(family::kHttpRequests, {{"code", std::to_string(response.status)}})
      .Increment();
  return response;
}

Response ScrapeRoutes::route(const Request& request) {
  const std::string_view path = request.path();
  using Route = std::pair<std::string_view, Response (ScrapeRoutes::*)(const Request&)>;
  const std::array routes{
      Route{parts_.telemetry_path, &ScrapeRoutes::metrics}, Route{"/", &ScrapeRoutes::status},
      Route{"/api/v1/host", &ScrapeRoutes::host}, Route{"/api/v1/events", &ScrapeRoutes::events},
      Route{"/-/healthy", nullptr}};
  const auto* found = std::ranges::find(routes, path, &Route::first);
  if (found == routes.end()) {
    return {404, "Not found. The metrics are at " + parts_.telemetry_path + "\n"};
  }
  if (request.method() != "GET" && request.method() != "HEAD") {
    return {.status = 405, .body = "Use GET.\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  return found->second != nullptr ? (this->*found->second)(request) : Response{200, "Healthy.\n"};
}

Response ScrapeRoutes::metrics(const Request& request) {
  const NameValues query = request.query();
  const auto selection = selection_of(query);
  if (!selection) return {400, clean_text(selection.error().message) + "\n"};
  const auto since = std::ranges::find(query, "since", &NameValues::value_type::first);
  if (since != query.end() && since->second != "baseline") return {400, "Use since=baseline.\n"};
  Look seen = look(request, *selection);
  Snapshot& scrape = seen.snapshot;
  parts_.amend(scrape, since != query.end());
  if (since == query.end()) parts_.monitor.add_shares(seen);
  add_finding_metrics(seen, &*parts_.monitor.keeper().hold());

  const Format format = choose_format(request.header("Accept"));
  const bool gzip = accepts_gzip(request.header("Accept-Encoding"));
  Response response{200, parts_.page.render(scrape, format, gzip), content_type(format)};
  if (gzip) response.headers.emplace_back("Content-Encoding", "gzip");
  return response;
}

Response ScrapeRoutes::status(const Request& request) {
  const Look seen = look(request);
  const Overview overview = overview_of(
      seen, seen.history_age ? &*parts_.monitor.keeper().hold() : nullptr, parts_.policy);
  const bool is_of_collectors =
      std::ranges::count(request.query(), NameValues::value_type("show", "collectors")) > 0;
  return {200,
          status_page(overview, parts_.telemetry_path, parts_.version, is_of_collectors),
          "text/html; charset=utf-8",
          {{"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"}}};
}

Response ScrapeRoutes::host(const Request& request) {
  const Look seen = look(request);
  Json json = host_json(seen, seen.history_age ? &*parts_.monitor.keeper().hold() : nullptr);
  json["release"] = parts_.version;
  if (seen.history_age) json["history_age_seconds"] = std::round(*seen.history_age);
  return {200, json_line(json) + "\n", "application/json"};
}

Response ScrapeRoutes::events(const Request& request) {
  std::map<std::string, std::string> query;
  for (auto& [name, value] : request.query()) query[name] = std::move(value);
  const auto period_at = [&](double now) {
    return parse_period(since_or_all(query["since"], query["job"]), query["until"], now);
  };
  if (const auto period = period_at(seconds_since_1970()); !period)
    return {400, period.error().message + "\n"};
  const Look seen = look(request);
  const Timeline timeline =
      timeline_of(seen.history_age ? &*parts_.monitor.keeper().hold() : nullptr, seen.state.name,
                  period_at(seen.state.time).value_or(Period{}), seen.state.time, query["job"]);
  return {200, json_line(timeline_json(timeline)) + "\n", "application/json"};
}

Look ScrapeRoutes::look(const Request& request, const Engine::Selection& wanted) {
  Look seen = parts_.monitor.look(
      patience_of(request.header("X-Prometheus-Scrape-Timeout-Seconds")), wanted);
  Keeper& keeper = parts_.monitor.keeper();
  if (const auto stored = keeper.status(); !stored)
    add_history_failure(seen.snapshot, keeper.path(), stored.error());
  return seen;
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
