#include "exporter/admin/baselines.h"

#include <algorithm>

namespace hca {
namespace {

bool is_device_counter(const Sample& sample) {
  return sample.family->type == Type::kCounter && !sample.family->name.starts_with("hca_exporter_");
}

// A baseline follows its adapter through a rename, and does not pass to another of the same name.
std::string identity_of(const Host& host, const std::string& device) {
  const auto found = std::ranges::lower_bound(host.devices, device, {}, &Device::name);
  const bool is_adapter = found != host.devices.end() && (*found)->name == device;
  return is_adapter ? std::to_string((*found)->inode) : "/" + device;
}

// Nothing if `now` is the smaller.
std::optional<Value> difference(const Value& now, const Value& then) {
  if (now.is_whole() && then.is_whole()) {
    if (now.whole() < then.whole()) return std::nullopt;
    return now.whole() - then.whole();
  }
  if (now.real() < then.real()) return std::nullopt;
  return now.real() - then.real();
}

uint64_t as_reading(const Value& value) {
  const Integer whole = value.is_whole() ? value.whole() : static_cast<Integer>(value.real());
  return static_cast<uint64_t>(std::min<Integer>(whole, UINT64_MAX));
}

}  // namespace

Result<Readings> Baselines::take(const std::string& device, const Snapshot& fresh) {
  const auto late = refuse(Refusal::kKernel, device + " did not answer in time");
  if (!fresh.host) return late;
  Snapshots snapshots;
  Readings readings;
  for (const auto& report : fresh.reports()) {
    if (report->device != device) continue;
    const Batch& batch = report->batch;
    if (report->outcome == Outcome::kAbsent) continue;
    const bool failed = report->outcome != Outcome::kOk;
    if (failed && batch.failure_reason() == Reason::kTimeout) return late;
    Baseline& snapshot = snapshots[report->collector];
    snapshot = {report->started, failed, {}};
    for (const Sample& sample : batch.samples()) {
      if (!is_device_counter(sample)) continue;
      const std::string labels(sample.labels.text());
      snapshot.counters[{sample.family, sample.labels.without("device")}] = sample.value;
      readings[std::string(sample.family->name) + "{" + labels + "}"] = as_reading(sample.value);
    }
  }
  const std::scoped_lock lock(mutex_);
  by_identity_[identity_of(*fresh.host, device)] = std::move(snapshots);
  return readings;
}

void Baselines::apply(Snapshot& scrape, bool subtract) {
  const std::scoped_lock lock(mutex_);
  if (by_identity_.empty() || !scrape.host) return;
  Snapshot::Reports reports = scrape.reports();
  for (auto& report : reports) {
    const auto snapshots = by_identity_.find(identity_of(*scrape.host, report->device));
    if (snapshots == by_identity_.end()) continue;
    const auto snapshot = snapshots->second.find(report->collector);
    if (snapshot == snapshots->second.end()) continue;
    auto changed = since(snapshot->second, *report);
    if (subtract) report = std::move(changed);
  }
  std::erase(reports, nullptr);
  scrape = {scrape.host, std::move(reports), scrape.deadline};
}

bool Baselines::empty() {
  const std::scoped_lock lock(mutex_);
  return by_identity_.empty();
}

// Null if there is no telling: the counters could not be read then, or this read is the older.
std::shared_ptr<Report> Baselines::since(Baseline& snapshot, const Report& report) {
  auto changed = std::make_shared<Report>(report);
  for (Sample& sample : changed->batch.samples()) {
    if (!is_device_counter(sample)) continue;
    if (snapshot.failed || report.started < snapshot.started) return nullptr;
    const auto then = snapshot.counters.find({sample.family, sample.labels.without("device")});
    if (then == snapshot.counters.end()) continue;
    if (const auto grown = difference(sample.value, then->second)) {
      sample.value = *grown;
    } else {
      snapshot.counters.erase(then);
    }
  }
  return changed;
}

}  // namespace hca
