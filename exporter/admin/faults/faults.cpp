#include "exporter/admin/faults/faults.h"

namespace hca {

Leases::Disarmed Faults::start() {
  Journal& journal = leases_.journal();
  if (const auto files = journal.read(); !allowed_ && files && files->empty()) return {};
  const auto locked =
      (allowed_ ? journal.create() : Result<void>()).and_then([&] { return journal.lock(); });
  if (allowed_ && !locked) {
    leases_.audit({.action = "lock",
                   .result = "error",
                   .detail = locked.error().message + "; no fault can be armed while that lasts"});
  }
  Leases::Disarmed disarmed = recover(leases_, inventory_);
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
  if (!*taken_now) return {};
  // Whatever its last holder left is ours to end. What fails goes on being retried.
  recover(leases_, inventory_);
  return journal.restore();
}

Result<FaultSite> Faults::find(const std::string& device) {
  const auto host = inventory_.host();
  for (const FaultControl& control : inventory_.controls().faults) {
    if (const auto target = inventory_.find(*host, control.targets, device)) {
      return target->map([&](const Target& found) {
        return FaultSite{&inventory_.kernel(), &control, found.path, device,
                         found.adapter ? found.adapter->pci_address : ""};
      });
    }
  }
  const auto other = inventory_.find_anywhere(*host, device);
  if (!other) return failure(other.error());
  const std::string driver = other->adapter ? other->adapter->driver : "";
  return refuse(Refusal::kUnable, device + ": " + (driver.empty() ? "its" : "the " + driver) +
                                      " driver has no fault injection");
}

Faults::Sites Faults::sites() {
  const auto host = inventory_.host();
  Sites sites;
  for (const FaultControl& control : inventory_.controls().faults) {
    for (const Target& target : inventory_.targets(*host, control.targets)) {
      const auto& obstacle = target.obstacle;
      if (!obstacle) {
        sites.reachable.push_back({&inventory_.kernel(), &control, target.path, target.device});
      } else if (obstacle->reason != Reason::kUnsupported &&
                 obstacle->reason != Reason::kNotApplicable) {
        sites.out_of_reach[target.device] = obstacle->cause + "; " + obstacle->fix;
      }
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
      if (const auto lease = leases_.held_on(site)) lease->count_drops();
      return site.state();
    }));
  }
  const Result<FaultState> late = refuse(Refusal::kKernel, "a read has not returned");
  std::vector<Result<FaultState>> states;
  states.reserve(reads.size());
  for (const auto& read : reads) states.push_back(result_by(read, deadline).value_or(late));
  return states;
}

}  // namespace hca
