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

std::string without_device(std::string_view labels, const Labels& device) {
  std::string rest(labels);
  const size_t at = rest.find(device.text());
  return at == rest.npos ? rest : rest.erase(at, device.text().size());
}

double real(const Value& value) {
  return std::visit([](auto number) { return static_cast<double>(number); }, value);
}

// Nothing if `now` is the smaller.
std::optional<Value> difference(const Value& now, const Value& then) {
  const auto* whole_now = std::get_if<Integer>(&now);
  const auto* whole_then = std::get_if<Integer>(&then);
  if (whole_now != nullptr && whole_then != nullptr) {
    return *whole_now < *whole_then ? std::nullopt : std::optional<Value>(*whole_now - *whole_then);
  }
  return real(now) < real(then) ? std::nullopt : std::optional<Value>(real(now) - real(then));
}

uint64_t as_reading(const Value& value) {
  const Integer whole = std::visit([](auto number) { return static_cast<Integer>(number); }, value);
  return static_cast<uint64_t>(std::min<Integer>(whole, UINT64_MAX));
}

}  // namespace

Result<Readings> Baselines::take(const std::string& device, const Scrape& fresh) {
  const auto late = refuse(Refusal::kKernel, device + " did not answer in time");
  if (!fresh.host) return late;
  const Labels device_label{{"device", device}};
  Snapshots snapshots;
  Readings readings;
  for (const auto& report : fresh.reports) {
    if (report->device != device) continue;
    const Batch& batch = report->batch;
    if (report->outcome == Outcome::kAbsent) continue;
    const bool failed = report->outcome != Outcome::kOk;
    if (failed && batch.failure_reason() == Reason::kTimeout) return late;
    Snapshot& snapshot = snapshots[report->collector];
    snapshot = {report->started, failed, {}};
    for (const Sample& sample : batch.samples()) {
      if (!is_device_counter(sample)) continue;
      const std::string labels(batch.labels(sample));
      snapshot.counters[{sample.family, without_device(labels, device_label)}] = sample.value;
      readings[std::string(sample.family->name) + "{" + labels + "}"] = as_reading(sample.value);
    }
  }
  const std::scoped_lock lock(mutex_);
  by_identity_[identity_of(*fresh.host, device)] = std::move(snapshots);
  return readings;
}

void Baselines::apply(Scrape& scrape, bool subtract) {
  const std::scoped_lock lock(mutex_);
  if (by_identity_.empty() || !scrape.host) return;
  for (auto& report : scrape.reports) {
    const auto snapshots = by_identity_.find(identity_of(*scrape.host, report->device));
    if (snapshots == by_identity_.end()) continue;
    const auto snapshot = snapshots->second.find(report->collector);
    if (snapshot == snapshots->second.end()) continue;
    auto changed = since(snapshot->second, *report);
    if (subtract) report = std::move(changed);
  }
  std::erase(scrape.reports, nullptr);
}

bool Baselines::empty() {
  const std::scoped_lock lock(mutex_);
  return by_identity_.empty();
}

// Null if there is no telling: the counters could not be read then, or this read is the older.
std::shared_ptr<Report> Baselines::since(Snapshot& snapshot, const Report& report) {
  const Labels device{{"device", report.device}};
  auto changed = std::make_shared<Report>(report);
  for (Sample& sample : changed->batch.samples()) {
    if (!is_device_counter(sample)) continue;
    if (snapshot.failed || report.started < snapshot.started) return nullptr;
    const auto then = snapshot.counters.find(
        {sample.family, without_device(report.batch.labels(sample), device)});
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
