#include "exporter/admin/faults.h"

#include <utility>

#include "exporter/admin/background.h"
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
        return FaultSite{&control, found.path, device};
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
      if (!target.obstacle) sites.push_back({&control, target.path, target.device});
    }
  }
  return sites;
}

bool Faults::idle() {
  const std::scoped_lock lock(collecting_);
  return leases_.held().empty() && (!refresh_.valid() || ready_within(refresh_, Duration(0)));
}

void Faults::collect(Batch& batch) {
  if (!allowed_ && leases_.held().empty()) return;
  std::unique_lock lock(collecting_);
  if (!refresh_.valid() || ready_within(refresh_, Duration(0))) {
    if (refresh_.valid()) last_sites_ = std::exchange(refresh_, {}).get();
    refresh_ = in_background([this] {
      for (const auto& [key, record] : leases_.records()) record.latest->count_drops();
      return sites();
    });
  }
  const auto refresh = refresh_;
  std::vector<FaultSite> present = last_sites_;
  lock.unlock();
  if (ready_within(refresh, kRefreshPatience)) present = refresh.get();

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
