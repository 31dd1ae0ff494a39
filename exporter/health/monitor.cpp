#include "exporter/health/monitor.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "collectors/drivers/table.h"
#include "exporter/health/judge.h"
#include "exporter/health/words.h"

namespace hca {
namespace {

bool lacks_input(const Check& check, const Monitor::Collectors& left_out) {
  return std::ranges::any_of(left_out,
                             [&](std::string_view name) { return is_listed(check.needs, name); });
}

Log::Fields fields_of(const Finding& finding) {
  return {{"check", std::string(finding.check->name)},
          {"severity", std::string(name_of(finding.severity()))},
          {"device", finding.device},
          {"port", finding.port},
          {"finding", finding.message()}};
}

}  // namespace

std::optional<Findings> Monitor::observe(const Snapshot& snapshot, const Collectors& left_out) {
  if (left_out.contains("device") || left_out.contains("ports")) return std::nullopt;
  const Facts facts(snapshot);
  Findings found = run_checks(facts, policy_);

  const std::scoped_lock lock(mutex_);
  if (!left_out.empty()) {
    std::erase_if(found, [&](const Finding& one) { return lacks_input(*one.check, left_out); });
    std::ranges::copy_if(unsifted_, std::back_inserter(found), [&](const Finding& one) {
      return lacks_input(*one.check, left_out) || left_out.contains(one.collector);
    });
  }
  unsifted_ = found;
  log_port_changes(facts);
  Findings findings = sift(std::move(found), policy_);
  date_and_log(findings);
  return standing_ = std::move(findings);
}

void Monitor::log_port_changes(const Facts& facts) {
  const auto text = [](const Link& link) {
    return std::string(trim(state_name(link.state) + " " + link_text(link.rate, link.lanes)));
  };
  ++round_;
  for (const DeviceFacts& device : facts.devices) {
    Links& known = links_[device.name];
    known.seen_in_round = round_;
    known.by_port.resize(device.ports.size());
    for (size_t i = 0; i < device.ports.size(); ++i) {
      const PortFacts& port = device.ports[i];
      if (!port.state) continue;
      const Link now{port.state, port.rate, port.lanes};
      const Link before = std::exchange(known.by_port[i], now);
      if (!before.state || before == now) continue;
      log_.info("port changed", {{"device", device.name},
                                 {"port", port.number},
                                 {"from", text(before)},
                                 {"to", text(now)}});
    }
  }
  std::erase_if(links_, [&](const auto& entry) { return entry.second.seen_in_round != round_; });
}

void Monitor::date_and_log(Findings& now) {
  using Key = std::tuple<const Check*, std::string_view, std::string_view>;
  std::map<Key, const Finding*> ended;
  for (const Finding& old : standing_) ended.emplace(Key(old.check, old.device, old.port), &old);
  for (Finding& finding : now) {
    if (const auto old = ended.extract({finding.check, finding.device, finding.port})) {
      finding.since = old.mapped()->since;
      continue;
    }
    finding.since = std::chrono::system_clock::now();
    Log::Fields fields = fields_of(finding);
    fields.emplace_back("fix", finding.fix);
    // Fleets run the exporter on hosts without adapters too, and nothing has gone wrong there.
    const bool is_routine = finding.device.empty() && finding.severity() == Severity::kWarning;
    is_routine ? log_.info("finding started", fields) : log_.warn("finding started", fields);
  }
  for (const auto& [key, old] : ended) log_.info("finding ended", fields_of(*old));
}

}  // namespace hca
