#include "exporter/views/metrics/own_metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

namespace hca {
namespace {

// Registering a name again returns the family that is already there.
template <class Builder>
auto& registered(Builder builder, const Family& family, prometheus::Registry& registry) {
  return builder.Name(std::string(family.name)).Register(registry);
}

}  // namespace

OwnMetrics::OwnMetrics(Catalog& catalog)
    : catalog_(catalog), registry_(std::make_unique<prometheus::Registry>()) {}

OwnMetrics::~OwnMetrics() = default;

prometheus::Counter& OwnMetrics::counter(const Family& family, const LabelValues& labels) {
  declare(family);
  return registered(prometheus::BuildCounter(), family, *registry_).Add(labels);
}

prometheus::Gauge& OwnMetrics::gauge(const Family& family, const LabelValues& labels) {
  declare(family);
  return registered(prometheus::BuildGauge(), family, *registry_).Add(labels);
}

void OwnMetrics::declare(const Family& family) {
  const std::scoped_lock lock(mutex_);
  if (!families_.contains(family.name) && catalog_.add(family)) {
    families_.emplace(family.name, &family);
  }
}

void OwnMetrics::add_to(Batch& batch) const {
  const std::scoped_lock lock(mutex_);
  for (const prometheus::MetricFamily& collected : registry_->Collect()) {
    const auto family = families_.find(collected.name);
    if (family == families_.end()) continue;
    const bool is_counter = collected.type == prometheus::MetricType::Counter;
    for (const prometheus::ClientMetric& metric : collected.metric) {
      Labels labels;
      for (const auto& label : metric.label) labels = labels.with(label.name, label.value);
      batch.add(*family->second, labels, is_counter ? metric.counter.value : metric.gauge.value);
    }
  }
}

}  // namespace hca
