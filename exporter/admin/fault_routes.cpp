#include "exporter/admin/fault_routes.h"

#include <algorithm>

namespace hca {
namespace {

constexpr Duration kDefaultDuration = std::chrono::seconds(60);
// How long a device that does not answer may hold up a request about all of them.
constexpr Duration kStatePatience = std::chrono::seconds(2);

Duration take_duration(Fields& fields, Duration longest) {
  const auto text = fields.text("duration");
  const auto duration = text ? parse_duration(*text) : std::min(kDefaultDuration, longest);
  if (duration && *duration > Duration(0) && *duration <= longest) return *duration;
  fields.reject("duration", "expected a time such as 30s, above 0 and at most " +
                                format_duration(longest) + " (admin.max-fault-duration)");
  return longest;
}

Json describe(const Lease& lease) {
  const Lease::Status status = lease.status();
  const auto left = std::chrono::duration_cast<Duration>(status.deadline - Clock::now());
  Json json{{"expiry_timestamp_seconds", status.expiry_timestamp},
            {"remaining_seconds", to_seconds(std::max(left, Duration(0)))},
            {"drops", status.drops}};
  if (const auto& terms = lease.terms()) {
    json["duration"] = format_duration(terms->duration);
    json["reason"] = terms->reason;
    json["fault"] = to_json(terms->plan.description);
  }
  if (status.disarming_error) json["disarm_error"] = status.disarming_error->message;
  return json;
}

// A kernel that has closed its files for good would be retried for ever.
bool is_closed(const Result<FaultState>& state) {
  return !state && is(state.error(), Refusal::kUnable);
}

std::vector<FaultSite> sites_of(const Leases::Ending& begun) {
  std::vector<FaultSite> sites;
  for (const auto& [key, lease] : begun) sites.push_back(lease->site());
  return sites;
}

Result<Answer> disarm(Faults& faults, const std::vector<FaultSite>& sites, const Call& call,
                      const Leases::Ending& begun) {
  Answer answer{{{"dry_run", call.dry_run}, {"devices", Json::array()}}};
  Json& devices = answer.body["devices"];
  if (call.dry_run) {
    for (const FaultSite& site : sites) {
      const std::vector<Step> steps = site.control->disarm(*site.kernel, site.directory);
      if (auto allowed = check_steps(steps); !allowed) return failure(allowed.error());
      devices.push_back({{"device", site.device}, {"writes", to_json(steps)}});
    }
    return answer;
  }
  // The caller has had its error, and may have armed something since.
  if (Clock::now() >= call.give_up) {
    return refuse(Refusal::kKernel, "finding the devices took too long" + account_for(begun));
  }
  const auto [leases, result] = faults.leases().disarm(sites, "disarm", call.time_left(), begun);
  if (!result) return failure(result.error().message + "; still trying", result.error().code);
  for (size_t i = 0; i < sites.size(); ++i) {
    const Lease::Status status = leases[i]->status();
    Json device{{"device", sites[i].device}, {"armed", false}};
    if (leases[i]->terms()) device["drops"] = status.drops;
    if (!status.untidy.empty()) device["warnings"] = status.untidy;
    devices.push_back(std::move(device));
  }
  answer.detail = print(devices);
  return answer;
}

}  // namespace

Result<Answer> list_faults(Faults& faults) {
  const std::vector<FaultSite> sites = faults.sites();
  const auto states = faults.states(sites, kStatePatience);
  const Leases::Records records = faults.leases().records();
  Json devices = Json::array();
  for (size_t i = 0; i < sites.size(); ++i) {
    const FaultSite& site = sites[i];
    Json device{{"device", site.device}};
    if (const auto& state = states[i]) {
      device["armed"] = state->armed;
      device["settings"] = to_json(state->description);
    } else {
      device["error"] = state.error().message;
    }
    device["lease"] = nullptr;
    if (const auto record = records.find(site.key()); record != records.end()) {
      const Lease& lease = *record->second.latest;
      if (lease.status().phase != Lease::Phase::kOver) device["lease"] = describe(lease);
    }
    devices.push_back(std::move(device));
  }
  return Answer{{{"devices", std::move(devices)}}};
}

Result<Answer> arm_fault(Faults& faults, Call& call, Duration longest) {
  const auto site = faults.find(call.device);
  if (!site) return failure(site.error());
  const Duration duration = take_duration(call.fields, longest);
  auto plan = site->control->plan(*site->kernel, site->directory, call.fields, duration);
  if (!plan) return failure(plan.error());

  Answer answer{{{"device", call.device},
                 {"dry_run", call.dry_run},
                 {"armed", !call.dry_run},
                 {"duration", format_duration(duration)},
                 {"fault", to_json(plan->description)},
                 {"note", site->control->never_faulted}}};
  answer.detail = "for " + format_duration(duration) + ": " + print(answer.body["fault"]);
  if (auto claimed = faults.claim_journal(); !claimed) return failure(claimed.error());
  if (call.dry_run) {
    answer.body["writes"] = to_json(plan->steps);
    return faults.leases()
        .check_vacant(*site)
        .and_then([&] { return check_steps(plan->steps); })
        .map([&] { return answer; });
  }
  const auto lease =
      faults.leases().arm(*site, {std::move(*plan), duration, call.reason}, call.give_up);
  if (!lease) return failure(lease.error());
  answer.body["expiry_timestamp_seconds"] = (*lease)->status().expiry_timestamp;
  return answer;
}

Result<Answer> disarm_fault(Faults& faults, const Call& call, const Leases::Ending& begun) {
  std::vector<FaultSite> sites = sites_of(begun);
  if (sites.empty()) {
    const auto site = faults.find(call.device);
    if (!site) return failure(site.error());
    sites.push_back(*site);
    const auto state = faults.states(sites, kStatePatience).front();
    if (is_closed(state)) return failure(state.error());
  }
  return disarm(faults, sites, call, begun).map([&](Answer answer) {
    answer.body = Json(answer.body["devices"].front());
    answer.body["dry_run"] = call.dry_run;
    return answer;
  });
}

Result<Answer> disarm_every_fault(Faults& faults, const Call& call, const Leases::Ending& begun) {
  const std::vector<FaultSite> present = faults.sites();
  const auto states = faults.states(present, kStatePatience);
  std::vector<FaultSite> sites;
  for (size_t i = 0; i < present.size(); ++i) {
    if (!is_closed(states[i])) sites.push_back(present[i]);
  }
  std::vector<FaultSite> ours = faults.leases().held();
  std::ranges::copy(sites_of(begun), std::back_inserter(ours));
  for (const FaultSite& held : ours) {
    if (std::ranges::count(sites, held.key(), &FaultSite::key) == 0) sites.push_back(held);
  }
  return disarm(faults, sites, call, begun);
}

std::string account_for(const Leases::Ending& begun) {
  std::string text;
  for (const auto& [key, lease] : begun) {
    const auto over = lease->wait_until_disarmed(Clock::now());
    text += "; " + (over ? lease->site().device + " is disarmed, " +
                               std::to_string(lease->status().drops) + " packets dropped"
                         : over.error().message);
  }
  return text;
}

}  // namespace hca
