#include "exporter/admin/faults.h"

#include <utility>

#include "exporter/admin/families.h"
#include "exporter/admin/replay.h"

namespace hca {
namespace {

constexpr Duration kRefreshPatience(200);

struct Totals {
  uint64_t drops = 0;
  uint64_t failed_attempts = 0;
  std::optional<double> expiry;
};

}  // namespace

Faults::Faults(Inventory& inventory, std::string state_directory, bool allowed, Audit audit)
    : inventory_(inventory),
      allowed_(allowed),
      audit_(std::move(audit)),
      leases_(std::move(state_directory), audit_) {}

Leases::Disarmed Faults::start() {
  Journal& journal = leases_.journal();
  const auto locked =
      (allowed_ ? journal.create() : Result<void>()).and_then([&] { return journal.lock(); });
  if (allowed_ && !locked) {
    audit_({.action = "lock",
            .result = "error",
            .detail = locked.error().message + "; no fault can be armed while that lasts"});
  }
  Leases::Disarmed disarmed = replay_journal(leases_, inventory_, audit_);
  if (!allowed_) journal.unlock();
  return disarmed;
}

Result<void> Faults::stop(Duration patience) {
  leases_.close();
  return leases_.disarm(leases_.held(), "shutdown", patience).result;
}

Result<void> Faults::claim_journal() {
  const std::scoped_lock lock(claiming_);
  Journal& journal = leases_.journal();
  const auto taken_now = journal.create().and_then([&] { return journal.lock(); });
  if (!taken_now) return failure(taken_now.error());
  // Whatever its last holder left is ours to end. What fails goes on being retried.
  if (*taken_now) replay_journal(leases_, inventory_, audit_);
  return {};
}

Result<FaultSite> Faults::find(const std::string& device) {
  const auto host = inventory_.host();
  for (const FaultControl& control : inventory_.controls().faults) {
    if (const auto target = inventory_.find(*host, control.targets, device)) {
      return target->map([&](const Target& found) {
        return FaultSite{&inventory_.kernel(), &control, found.path, device};
      });
    }
  }
  const auto other = inventory_.find_anywhere(*host, device);
  if (!other) return failure(other.error());
  const std::string driver = other->adapter ? other->adapter->driver : "";
  return refuse(Refusal::kUnable, device + ": " + (driver.empty() ? "its" : "the " + driver) +
                                      " driver has no fault injection");
}

std::vector<FaultSite> Faults::sites() {
  const auto host = inventory_.host();
  std::vector<FaultSite> sites;
  for (const FaultControl& control : inventory_.controls().faults) {
    for (const Target& target : inventory_.targets(*host, control.targets)) {
      if (!target.obstacle)
        sites.push_back({&inventory_.kernel(), &control, target.path, target.device});
    }
  }
  return sites;
}

std::vector<Result<FaultState>> Faults::states(std::span<const FaultSite> sites,
                                               Duration patience) {
  const auto deadline = Clock::now() + patience;
  std::vector<std::shared_future<Result<FaultState>>> reads;
  for (const FaultSite& site : sites) {
    reads.push_back(background_.start(site.key(), [this, site] {
      const Leases::Records records = leases_.records();
      if (records.contains(site.key())) records.at(site.key()).latest->count_drops();
      return site.control->state(*site.kernel, site.directory);
    }));
  }
  const Result<FaultState> late = refuse(Refusal::kKernel, "a read has not returned");
  std::vector<Result<FaultState>> states;
  states.reserve(reads.size());
  for (const auto& read : reads) states.push_back(result_by(read, deadline).value_or(late));
  return states;
}

bool Faults::idle() { return leases_.held().empty() && background_.idle(); }

void Faults::collect(Batch& batch, Clock::time_point deadline) {
  if (!allowed_ && leases_.held().empty()) return;
  const auto now = Clock::now();
  std::unique_lock lock(collecting_);
  if (refresh_.valid() && refresh_.wait_until(now) == std::future_status::ready) {
    last_sites_ = std::exchange(refresh_, {}).get();
  }
  if (!refresh_.valid()) {
    refresh_ = background_.start("refresh", [this] {
      for (const auto& [key, record] : leases_.records()) record.latest->count_drops();
      return sites();
    });
  }
  const auto refresh = refresh_;
  std::vector<FaultSite> present = last_sites_;
  lock.unlock();
  if (auto fresh = result_by(refresh, std::min(now + kRefreshPatience, deadline))) {
    present = std::move(*fresh);
  }

  // Under the device's name today. One that has gone is shown only while we hold a lease on it.
  std::map<std::string, std::string> names;
  std::map<std::string, Totals> by_device;
  for (const FaultSite& site : present) {
    names[site.key()] = site.device;
    by_device[site.device];
  }
  for (const auto& [key, record] : leases_.records()) {
    const Lease::Status status = record.latest->status();
    const bool held = status.phase != Lease::Phase::kOver;
    if (held) names.emplace(key, record.latest->site().device);
    if (!names.contains(key)) continue;
    Totals& totals = by_device[names[key]];
    totals.drops += record.earlier_drops + status.drops;
    totals.failed_attempts += record.earlier_failed_attempts + status.failed_attempts;
    if (held) totals.expiry = status.expiry_timestamp;
  }
  for (const auto& [device, totals] : by_device) {
    const Labels labels{{"device", device}};
    batch.add(kFaultDrops, labels, totals.drops);
    batch.add(kFaultDisarmFailures, labels, totals.failed_attempts);
    if (totals.expiry) batch.add(kFaultExpiry, labels, Value(*totals.expiry));
  }
}

}  // namespace hca
