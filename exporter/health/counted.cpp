#include "exporter/health/counted.h"

#include <map>

namespace hca {
namespace {

using Mark = Event::Mark;

Counted worse_of(const Counted& a, const Counted& b) {
  return {std::max(a.total, b.total), std::max(a.recent, b.recent), std::max(a.certain, b.certain),
          a.recent >= b.recent ? a.span : b.span};
}

double total_of(const Counts& counts, const CounterTest& wanted) {
  double total = 0;
  for (const Count& count : counts) {
    if (count.value != Value() && wanted(count)) total += count.value.real();
  }
  return total;
}

void add(Counted& counted, const Event& event, const Evidence& evidence, double window) {
  const double now = evidence.host.time;
  auto count = static_cast<double>(event.count);
  if (event.mark == Mark::kInherited) {
    // A total is held against the uptime, so it ends with its boot.
    const double age = now - event.before;
    counted.total += age < std::min(kDay, evidence.host.uptime.value_or(kDay)) ? count : 0;
    return;
  }
  // What lies in the future was dated by a clock that has been set back since.
  if (event.mark == Mark::kSettling || event.before <= now - window || event.before > now + 60)
    return;
  if (event.mark == Mark::kSinceStart)
    count = std::max(0.0, count - evidence.policy.boot_link_losses);
  counted.recent += count;
  if (count > 0) counted.span = std::max(counted.span, now - event.after);
  if (event.mark == Mark::kNone && event.after >= now - window) counted.certain += count;
}

// With no `wanted`, it counts the times that the port was seen to go down.
Counted remembered(const Evidence& evidence, const AdapterPast& past, std::optional<uint32_t> port,
                   const CounterTest& wanted, double window) {
  const double oldest = std::max(past.last_repair(port), evidence.host.time - kDay);
  std::map<std::string_view, Counted> by_wire;
  evidence.history->log.for_each_of(past.id, port, [&](const EventLog::Series& series) {
    const bool is_fall = series.events.front().name == event::kPortDown;
    if (wanted ? !series.counter || !wanted(*series.counter) : !is_fall) return;
    for (auto event = series.events.rbegin();
         event != series.events.rend() && event->before > oldest; ++event) {
      add(by_wire[series.counter ? std::string_view(event->from) : ""], *event, evidence, window);
    }
  });
  Counted worst;
  for (const auto& [wire, one] : by_wire) worst = worse_of(worst, one);
  return worst;
}

}  // namespace

Counted counted_on(const Evidence& evidence, const JudgedPort& port, const CounterTest& wanted,
                   double window) {
  if (const AdapterPast* past = port.adapter.past)
    return remembered(evidence, *past, port->number, wanted, window);
  double total = total_of(port->counts, wanted);
  for (const Wire& wire : port->wires) total = std::max(total, total_of(wire.counts, wanted));
  return {total};
}

Counted counted_on(const Evidence& evidence, const JudgedAdapter& adapter,
                   const CounterTest& wanted, double window) {
  if (adapter.past != nullptr) return remembered(evidence, *adapter.past, {}, wanted, window);
  return {total_of(adapter->counts, wanted)};
}

Counted losses_of(const Evidence& evidence, const JudgedPort& port, double window) {
  bool is_counting = false;
  for_each_count(*port, [&](const Count& count, std::string_view) {
    is_counting = is_counting || (is_loss(count) && !count.is_saturated);
  });
  const Counted losses = counted_on(evidence, port, is_loss, window);
  if (is_counting || port.adapter.past == nullptr) return losses;
  return worse_of(losses, remembered(evidence, *port.adapter.past, port->number, nullptr, window));
}

}  // namespace hca
