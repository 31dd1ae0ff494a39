#include "exporter/views/terminal/measurement.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/wrap.h"
#include "exporter/views/terminal/cells.h"

namespace hca {
namespace {

constexpr size_t kWidth = 80;
constexpr std::string_view kScope =
    "The counters are the whole port's, not only this command's traffic.";

// One direction of a port's traffic. What the driver does not count is empty.
struct Traffic {
  std::optional<Integer> bytes;
  std::optional<Integer> packets;
  std::optional<double> mean_rate;
  std::optional<double> peak_rate;

  Traffic(const WatchedPort& port, const std::string& direction) {
    const WatchedCounter* counter = port.counter(direction + "_bytes");
    if (counter != nullptr && (mean_rate = counter->tally.mean_rate())) {
      bytes = counter->tally.total();
      peak_rate = std::max(counter->peak_rate, *mean_rate);
    }
    counter = port.counter(direction + "_packets");
    if (counter != nullptr && counter->tally.mean_rate()) packets = counter->tally.total();
  }
};

// Why the port's totals may be short.
std::vector<std::string> gaps_of(const WatchedPort& port, const Measurement& measurement) {
  std::set<std::string> gaps = port.gaps;
  std::set<std::string> missed;
  for (const auto& [series, counter] : port.counters) {
    if (counter.tally.broke()) gaps.insert(counter.name + " was cleared, wrapped or jumped");
    if (counter.tally.first_time() > measurement.start ||
        counter.tally.last_time() < measurement.end) {
      missed.insert(counter.name);
    }
  }
  constexpr size_t kMostNamed = 4;
  if (port.presence == WatchedPort::Presence::kAnswers && !missed.empty()) {
    const std::string which =
        missed.size() > kMostNamed ? "the counters" : fmt::format("{}", fmt::join(missed, ", "));
    gaps.insert(which + " could not be read at the start or at the end");
  }
  if (port.presence == WatchedPort::Presence::kSlow) gaps.insert("the adapter answers slowly");
  if (port.presence == WatchedPort::Presence::kHung) gaps.insert("the adapter does not answer");
  return {gaps.begin(), gaps.end()};
}

std::optional<double> real(std::optional<Integer> count) {
  return count ? std::optional(static_cast<double>(*count)) : std::nullopt;
}

std::string port_text(const WatchedPort& port, const Measurement& measurement, size_t name_width) {
  std::string text;
  for (const std::string direction : {"receive", "transmit"}) {
    const Traffic traffic(port, direction);
    text += fmt::format("{:{}}  {:9}{:>9}{:>13}{:>11}{:>11}\n", text.empty() ? port.name() : "",
                        name_width, direction, short_bytes(real(traffic.bytes)),
                        traffic.packets ? fmt::to_string(*traffic.packets) : "-",
                        gigabits(traffic.mean_rate), gigabits(traffic.peak_rate));
  }
  const auto add_note = [&](std::string_view title, const std::string& note) {
    if (!note.empty()) text += wrap(fmt::format("{}: {}", title, note), kWidth, 4).substr(2);
  };
  for (const auto& [kind, title] : kEventKinds) {
    if (const auto moved = port.moved(kind)) add_note(title, counts_text(*moved));
  }
  add_note("totals may be short", fmt::format("{}", fmt::join(gaps_of(port, measurement), "; ")));
  return text;
}

std::string summary(const Measurement& measurement) {
  std::vector<std::string_view> seen;
  for (const EventKind& events : kEventKinds) {
    const auto has_some = [&](const WatchedPort* port) {
      const auto moved = port->moved(events.kind);
      return moved && !moved->empty();
    };
    if (std::ranges::any_of(measurement.ports, has_some)) seen.push_back(events.title);
  }
  if (measurement.ports.empty()) return "no RDMA port was found";
  if (seen.empty()) return "no errors, retries or congestion were counted";
  return fmt::format("the ports counted {}", fmt::join(seen, " and "));
}

uint64_t narrow(Integer count) {
  return static_cast<uint64_t>(std::min<Integer>(count, UINT64_MAX));
}

Json port_json(const WatchedPort& port, const Measurement& measurement) {
  Json json{{"device", port.device}, {"port", port.number}};
  for (const std::string direction : {"receive", "transmit"}) {
    const Traffic traffic(port, direction);
    const std::string rate = direction + "_bytes_per_second";
    if (traffic.bytes) json[direction + "_bytes"] = narrow(*traffic.bytes);
    if (traffic.packets) json[direction + "_packets"] = narrow(*traffic.packets);
    if (traffic.mean_rate) json["mean_" + rate] = *traffic.mean_rate;
    if (traffic.peak_rate) json["peak_" + rate] = *traffic.peak_rate;
  }
  json["events"] = Json::object();
  for (const EventKind& events : kEventKinds) {
    const auto moved = port.moved(events.kind);
    if (!moved) continue;
    for (const auto& [name, count] : *moved) json["events"][name] = narrow(count);
  }
  const auto gaps = gaps_of(port, measurement);
  if (!gaps.empty()) json["may_be_short"] = gaps;
  return json;
}

}  // namespace

std::string measurement_text(const Measurement& measurement) {
  std::string text =
      fmt::format("\nhca-exporter: in {:.1f} s, {}.\n",
                  to_seconds(measurement.end - measurement.start), summary(measurement));
  if (measurement.ports.empty()) return text;
  size_t name_width = 0;
  for (const WatchedPort* port : measurement.ports) {
    name_width = std::max(name_width, port->name().size());
  }
  text += fmt::format("\n{:{}}  {:9}{:>9}{:>13}{:>11}{:>11}\n", "PORT", name_width, "", "BYTES",
                      "PACKETS", "MEAN Gb/s", "PEAK Gb/s");
  for (const WatchedPort* port : measurement.ports) {
    text += port_text(*port, measurement, name_width);
  }
  return fmt::format("{}\n{}\n", text, kScope);
}

std::string measurement_json(const Measurement& measurement) {
  Json json{{"seconds", to_seconds(measurement.end - measurement.start)},
            {"note", kScope},
            {"ports", Json::array()}};
  for (const WatchedPort* port : measurement.ports) {
    json["ports"].push_back(port_json(*port, measurement));
  }
  return json_text(json);
}

}  // namespace hca
