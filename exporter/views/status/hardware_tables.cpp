#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "exporter/health/counted.h"
#include "exporter/history/timeline.h"
#include "exporter/views/status/overview.h"
#include "exporter/views/terminal/cells.h"
#include "model/families/port_counters.h"
#include "model/words.h"

namespace hca {
namespace {

using Mood = Overview::Mood;

class Marks {
 public:
  explicit Marks(const Findings& findings) {
    // The worst finding comes first, and so stays.
    for (const Finding& one : findings) {
      const bool is_of_ports = has_word("no_active_port cards_down expect_ports", one.check->name);
      if (!one.device.empty() || is_of_ports)
        moods_.emplace(Place(one.device, one.port), mood_of(one));
    }
  }

  [[nodiscard]] Mood of(std::string_view device, std::string_view port, Mood otherwise) const {
    const auto found = moods_.find({device, port});
    return found == moods_.end() ? otherwise : std::max(otherwise, found->second);
  }

 private:
  using Place = std::pair<std::string_view, std::string_view>;
  std::map<Place, Mood> moods_;
};

// What `doctor` calls these counters. The others go by their names.
constexpr auto kShortNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ethernet_link_downed", "carrier lost"},
    {"link_error_recoveries", "recoveries"},
    {"symbol_errors", "symbol"},
    {"fec_failures", "FEC"},
    {"ethernet_fec_failures", "FEC"},
    {"ethernet_crc_errors", "CRC"},
    {"receive_errors", "receive"},
    {"local_link_integrity_errors", "integrity"},
    {"transmit_discards", "discards"},
});

std::string short_name(const Counter& counter) {
  std::string name = counter.name();
  for (const auto& [full, brief] : kShortNames) {
    if (name == full) return std::string(brief);
  }
  std::ranges::replace(name, '_', ' ');
  return name;
}

// The same counters that `top` calls errors.
struct Errors {
  explicit Errors(const Port& port) {
    for_each_count(port, [&](const Count& count, std::string_view) {
      if (count.kind() != CounterKind::kError) return;
      Count* sum = count_of(sums, count);
      sum != nullptr ? void(sum->value = sum->value.whole() + count.value.whole())
                     : sums.push_back(count);
    });
  }

  template <class Amount>
  [[nodiscard]] std::string text(Amount amount_of) const {
    std::vector<std::string> parts;
    for (const Count& sum : sums) {
      if (const double amount = amount_of(sum); amount > 0)
        parts.push_back(fmt::format("{} {:.0f}", short_name(sum), amount));
    }
    return parts.empty() && !sums.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
  }

  // Every link has gone down once or twice while its host booted.
  [[nodiscard]] bool are_none() const {
    return std::ranges::all_of(
        sums, [](const Count& sum) { return sum.value == Value() || is_loss(sum); });
  }

  Counts sums;
};

bool has_counter_trouble(const Adapter& adapter) {
  return std::ranges::count(adapter.failures, FailedRead::Part::kCounters, &FailedRead::part) > 0;
}

std::string bytes_of(const Port& port, const Family& family) {
  const Count* count = count_of(port.counts, {&family});
  return count == nullptr ? "" : short_bytes(count->value.real());
}

std::string last_change(const History& history, const JudgedPort& port) {
  const Event* last = nullptr;
  double latest = 0;
  history.log.for_each_of(port.adapter.past->id, port->number, [&](const EventLog::Series& series) {
    const Event& event = series.events.back();
    const bool is_change = series.counter
                               ? is_loss(*series.counter) && event.mark != Event::Mark::kInherited
                               : has_word("port_down port_up link_changed", event.name);
    // A port's state tells more than the count that goes with it, and is read a moment earlier.
    const double time = event.before + (series.counter ? 0 : 1);
    if (!is_change || time <= latest) return;
    last = &event;
    latest = time;
  });
  if (last == nullptr) return "";
  const std::string message = message_of(*last);
  return fmt::format("{}, {}", message.substr(message.find(' ') + 1),
                     period_text(last->after, last->before));
}

// Traffic now, errors in the last hour, and the last change.
std::array<std::string, 4> recent_cells(const Evidence& evidence, const JudgedPort& port,
                                        const Errors& errors) {
  if (port.past == nullptr) return {};
  const auto rate = [&](Number bytes) {
    return bytes && !has_counter_trouble(*port.adapter.adapter) ? gigabits(bytes) + " Gb/s" : "";
  };
  return {rate(port.past->receive_rate), rate(port.past->transmit_rate),
          errors.text([&](const Count& sum) {
            return counted_on(
                       evidence, port, [&](const Counter& counter) { return counter == sum; },
                       kHour)
                .recent;
          }),
          last_change(*evidence.history, port)};
}

Overview::Row port_row(const Evidence& evidence, const JudgedPort& judged, const Marks& marks) {
  const Adapter& adapter = *judged.adapter.adapter;
  const Port& port = *judged.port;
  const Errors errors(port);
  // Some of a port's errors may be known while its main counters are not.
  const bool is_known =
      !errors.sums.empty() && !(has_counter_trouble(adapter) && errors.are_none());
  std::vector<std::string> full;
  for (const Count& count : port.counts) {
    if (count.is_saturated) full.push_back(count.name());
  }
  const std::string number = std::to_string(port.number);
  const bool has_main_counters = !port.counts.empty();
  auto [receiving, sending, lately, change] = recent_cells(evidence, judged, errors);
  const bool is_clean = has_main_counters && !has_counter_trouble(adapter) && errors.are_none() &&
                        (lately.empty() || lately == "none");
  Mood mood = port.is_active() && is_clean ? Mood::kGood : Mood::kNeutral;
  if (port.is_inactive() && !judged.is_spare) mood = marks.of("", "", mood);
  const std::string totals = errors.text([](const Count& sum) { return sum.value.real(); });
  const bool says_none = totals == "none" && (!is_known || !has_main_counters);
  return {marks.of(adapter.name, number, marks.of(adapter.name, "", mood)),
          {adapter.name, number, state_name(port.state), physical_state_name(port.physical_state),
           link_text(port), receiving, sending, says_none ? "" : lately, change,
           bytes_of(port, family::kPortReceiveBytes), bytes_of(port, family::kPortTransmitBytes),
           says_none || totals.empty() ? "unknown" : totals, fmt::to_string(fmt::join(full, ", ")),
           switch_port_of(port), cables_of(port), port.protocol, port.interface,
           port.lid ? fmt::to_string(*port.lid) : "", port.guid}};
}

std::string pcie_text(const Pcie& pcie) {
  const auto link = [](Number lanes, Number speed) {
    return lanes && speed ? fmt::format("x{} {} GT/s", *lanes, *speed / 1e9) : "";
  };
  const std::string now = link(pcie.lanes, pcie.speed);
  const std::string best = link(pcie.best_lanes, pcie.best_speed);
  return now.empty() || best.empty() || now == best ? now : now + ", of " + best;
}

}  // namespace

Overview::Table port_table(const Evidence& evidence, const Findings& findings) {
  const Marks marks(findings);
  Overview::Table table{
      "Ports",
      {"Device", "Port", "State", "Link", "Rate", "Receiving", "Sending", "Errors in the last hour",
       "Last change", "Received", "Sent", "Errors", "Full counters", "Switch", "Cable", "Protocol",
       "Interface", "LID", "GUID"}};
  auto judged = evidence.ports.begin();
  for (const Adapter& adapter : evidence.host.adapters) {
    for (const Port& port : adapter.ports) {
      const bool is_judged = judged != evidence.ports.end() && judged->port == &port;
      table.rows.push_back(
          port_row(evidence,
                   is_judged ? *judged++ : JudgedPort{{&adapter, nullptr}, &port, nullptr}, marks));
    }
  }
  return table;
}

Overview::Table adapter_table(const HostState& host, const Findings& findings) {
  const Marks marks(findings);
  Overview::Table table{
      "Adapters",
      {"Device", "Driver", "PCI address", "PCIe link", "GPU", "Firmware", "Board", "Node GUID"}};
  for (const Adapter& adapter : host.adapters) {
    table.rows.push_back(
        {marks.of(adapter.name, "", Mood::kGood),
         {adapter.name, adapter.driver, adapter.pci_address, pcie_text(adapter.pcie),
          gpus_of(adapter), adapter.firmware, adapter.board_id, adapter.guid}});
  }
  return table;
}

}  // namespace hca
