#include "exporter/views/terminal/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/numbers.h"
#include "exporter/health/words.h"

namespace hca {
namespace {

using Presence = WatchedPort::Presence;

constexpr std::string_view kState = "rdma_port_state";
constexpr std::string_view kRate = "rdma_port_rate_bytes_per_second";
constexpr std::string_view kRepresentor = "rdma_port_representor";
constexpr std::string_view kSaturated = "rdma_port_counters_saturated";

constexpr std::string_view kWentAway = "the device went away";

Presence presence_in(const Report& report) {
  if (report.timing == Timing::kOnTime) return Presence::kAnswers;
  return report.timing == Timing::kSlow ? Presence::kSlow : Presence::kHung;
}

}  // namespace

std::string WatchedPort::name() const { return fmt::format("{}/{}", printable(device), number); }

const WatchedCounter* WatchedPort::counter(std::string_view counter_name) const {
  for (const auto& [series, watched] : counters) {
    if (watched.name == counter_name) return &watched;
  }
  return nullptr;
}

std::optional<std::map<std::string, Integer>> WatchedPort::moved(CounterKind kind) const {
  std::optional<std::map<std::string, Integer>> totals;
  for (const auto& [series, watched] : counters) {
    if (watched.kind != kind) continue;
    if (!totals) totals.emplace();
    if (watched.tally.total() > 0) (*totals)[watched.name] += watched.tally.total();
  }
  return totals;
}

bool Watch::needs(std::string_view family) {
  return counter_kind(family) || family == kState || family == kRate || family == kRepresentor ||
         family == kSaturated;
}

void Watch::add(const Snapshot& snapshot) {
  if (!snapshot.host) return;
  follow_devices(*snapshot.host);
  // The states go first, since a counter's step is judged by the link's rate.
  for (const auto& report : snapshot.reports()) follow_states(*report);
  for (const auto& report : snapshot.reports()) follow_counters(*report);
  has_begun_ = true;
}

void Watch::follow_devices(const Host& host) {
  const auto each_port = [this](const auto& visit) {
    for (auto& [name, ports] : devices_) {
      for (auto& [number, port] : ports) visit(port);
    }
  };
  each_port([](WatchedPort& port) {
    port.presence = Presence::kGone;
    for (auto& [series, watched] : port.counters) watched.is_current = false;
  });
  for (const auto& device : host.devices) {
    if (device->role == Role::kPlanes) continue;
    for (const uint32_t number : device->ports) note_present(*device, number);
  }
  each_port([](WatchedPort& port) {
    if (port.presence == Presence::kGone) port.gaps.emplace(kWentAway);
  });
}

void Watch::note_present(const Device& device, uint32_t number) {
  const std::string name = Labels::cleaned(device.name);
  const auto [entry, is_new] = devices_[name].try_emplace(number);
  WatchedPort& port = entry->second;
  if (is_new) {
    port = {.device = name, .number = number};
    if (has_begun_) port.gaps.insert("the device came after the start");
  } else if (port.device_inode != device.inode) {
    port.gaps.emplace(kWentAway);
    for (auto& [series, watched] : port.counters) watched.tally.restart();
  }
  port.device_inode = device.inode;
  port.presence = Presence::kAnswers;
}

void Watch::follow_states(const Report& report) {
  const auto device = devices_.find(report.device);
  if (device == devices_.end()) return;
  const Reach reach = report.collector->reach;
  for (auto& [number, port] : device->second) {
    if (reach == Reach::kPortState || reach == Reach::kCounters) {
      port.presence = std::max(port.presence, presence_in(report));
    }
    if (reach == Reach::kPortState) {
      port.state.reset();
      port.link_rate = 0;
    }
  }
  if (reach != Reach::kPortState) return;
  for (const Sample& sample : report.batch.samples()) {
    WatchedPort* port = port_of(report, sample);
    if (port == nullptr) continue;
    if (sample.family->name == kState) port->state = sample.value.real();
    if (sample.family->name == kRate) port->link_rate = sample.value.real();
    if (sample.family->name == kRepresentor) port->is_representor = true;
  }
}

void Watch::follow_counters(const Report& report) {
  for (const Sample& sample : report.batch.samples()) {
    const auto kind = counter_kind(sample.family->name);
    WatchedPort* port =
        kind || sample.family->name == kSaturated ? port_of(report, sample) : nullptr;
    if (port == nullptr || !sample.value.is_whole()) continue;
    if (!kind) {
      port->gaps.insert(fmt::format("{} is saturated", sample.labels["counter"]));
      continue;
    }
    const std::pair series(sample.family, sample.labels);
    auto entry = port->counters.find(series);
    if (entry == port->counters.end()) {
      entry = port->counters.emplace(series, WatchedCounter{counter_name(sample), *kind}).first;
    }
    WatchedCounter& watched = entry->second;
    watched.is_current = true;
    watched.tally.add(sample.value.whole(), report.finished, port->link_rate);
    if (watched.tally.last_step_time() >= interval_ / 2) {
      watched.peak_rate = std::max(watched.peak_rate, watched.tally.last_rate().value_or(0));
    }
  }
}

WatchedPort* Watch::port_of(const Report& report, const Sample& sample) {
  const auto device = devices_.find(report.device);
  if (device == devices_.end()) return nullptr;
  const auto number = parse_decimal(sample.labels["port"]);
  const auto port = number ? device->second.find(*number) : device->second.end();
  return port == device->second.end() ? nullptr : &port->second;
}

std::vector<const WatchedPort*> Watch::ports() const {
  std::vector<const WatchedPort*> listed;
  for (const auto& [name, ports] : devices_) {
    for (const auto& [number, port] : ports) {
      if (!port.is_representor) listed.push_back(&port);
    }
  }
  std::ranges::stable_sort(listed, [](const WatchedPort* a, const WatchedPort* b) {
    return strverscmp(a->device.c_str(), b->device.c_str()) < 0;
  });
  return listed;
}

}  // namespace hca
