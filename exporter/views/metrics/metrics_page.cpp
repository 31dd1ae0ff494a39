#include "exporter/views/metrics/metrics_page.h"

#include <prometheus/gauge.h>

#include <list>

#include "model/families/exporter.h"

namespace hca {

std::vector<const Family*> MetricsPage::families() {
  std::vector<const Family*> all{
      &family::kCollectorSuccess, &family::kCollectorUnavailable, &family::kCollectorDuration,
      &family::kCollectorAge,     &family::kReadErrors,           &family::kStuckReads,
      &family::kHttpRequests,     &family::kLogLinesDropped,      &family::kBuildInfo};
  std::ranges::copy(ProcessUsage::families(), std::back_inserter(all));
  return all;
}

MetricsPage::MetricsPage(Engine& engine, OwnMetrics& own_metrics, Log& log, Writer::Filter shows,
                         Duration shortest_rate, std::string_view version)
    : engine_(engine),
      own_metrics_(own_metrics),
      log_(log),
      rate_guard_(shortest_rate),
      writer_(std::move(shows)) {
  own_metrics.gauge(family::kBuildInfo, {{"version", std::string(version)}}).Set(1);
  for (const Engine::Enabled& enabled : engine.collectors()) {
    collector_labels_[enabled.collector] = {{"collector", enabled.collector->name}};
  }
}

std::string MetricsPage::render(const Snapshot& scrape, Format format, bool gzip) {
  const Batch daemon = describe_daemon(scrape);
  std::vector<const Batch*> batches{&daemon};
  batches.reserve(scrape.reports().size() + 1);

  const std::scoped_lock lock(mutex_);
  std::list<Batch> trimmed;
  rate_guard_.begin(scrape.asked);
  for (const auto& report : scrape.reports()) {
    auto kept = rate_guard_.trim(*report);
    batches.push_back(kept ? &trimmed.emplace_back(std::move(*kept)) : &report->batch);
  }
  if (gzip) {
    compressor_.begin();
    writer_.write(batches, format, [this](std::string_view piece) { compressor_.add(piece); });
    return compressor_.finish();
  }
  std::string page;
  writer_.write(batches, format, [&](std::string_view piece) { page += piece; });
  return page;
}

Batch MetricsPage::describe_daemon(const Snapshot& scrape) {
  std::map<const Collector*, Clock::duration> slowest;
  for (const auto& report : scrape.reports()) {
    if (report->outcome == Outcome::kAbsent || report->outcome == Outcome::kUnavailable) continue;
    Clock::duration& known = slowest[report->collector];
    known = std::max(known, report->finished - report->started);
  }
  Batch batch;
  for (const Engine::Enabled& enabled : engine_.collectors()) {
    const auto took = slowest.find(enabled.collector);
    if (took == slowest.end()) continue;
    batch.add(family::kCollectorDuration, collector_labels_.at(enabled.collector),
              to_seconds(took->second));
  }
  batch.add(family::kStuckReads, {}, engine_.stuck_reads());
  batch.add(family::kLogLinesDropped, {}, log_.dropped_lines());
  own_metrics_.add_to(batch);
  process_.add_to(batch);
  return batch;
}

}  // namespace hca
