#include "exporter/sampling/snapshot.h"

#include <algorithm>

namespace hca {

void Snapshot::add(std::shared_ptr<const Report> report) {
  if (!by_device_.empty()) by_device_.emplace(report->device, report.get());
  reports_.push_back(std::move(report));
}

std::vector<const Sample*> Snapshot::all(std::string_view family, Labels::Pairs labels) const {
  std::vector<const Sample*> found;
  const auto search = [&](const Report& report) {
    for (const Sample& sample : report.batch.samples()) {
      const auto has = [&](const auto& label) {
        return sample.labels[label.first] == label.second;
      };
      if (sample.family->name == family && std::ranges::all_of(labels, has)) {
        found.push_back(&sample);
      }
    }
  };
  const auto* device = std::ranges::find(labels, "device", &Labels::Pairs::value_type::first);
  if (device == labels.end() || device->second.empty()) {
    for (const auto& report : reports_) search(*report);
    return found;
  }
  if (by_device_.empty()) {
    for (const auto& report : reports_) by_device_.emplace(report->device, report.get());
  }
  // A report on the host can have samples of any device.
  for (const std::string_view owner : {device->second, std::string_view()}) {
    for (auto [entry, end] = by_device_.equal_range(owner); entry != end; ++entry) {
      search(*entry->second);
    }
  }
  return found;
}

std::optional<double> Snapshot::value(std::string_view family, Labels::Pairs labels) const {
  const auto found = all(family, labels);
  return found.empty() ? std::nullopt : std::optional(found.front()->value.real());
}

}  // namespace hca
