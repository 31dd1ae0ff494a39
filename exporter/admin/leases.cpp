#include "exporter/admin/leases.h"

namespace hca {
namespace {

tl::unexpected<Error> occupied(const FaultSite& site, const std::string& how) {
  return refuse(Refusal::kBusy, "a fault is already armed on " + site.device + how +
                                    "; disarm it first, with enable set to false");
}

}  // namespace

Leases::Records Leases::records() const {
  const std::scoped_lock lock(mutex_);
  return records_;
}

std::shared_ptr<Lease> Leases::live_lease(const FaultSite& site) const {
  const auto found = records_.find(site.key());
  if (found == records_.end()) return nullptr;
  const std::shared_ptr<Lease>& lease = found->second.latest;
  return lease->status().phase == Lease::Phase::kOver ? nullptr : lease;
}

std::shared_ptr<Lease> Leases::replace(const FaultSite& site, std::shared_ptr<Lease> lease) {
  Record& record = records_[site.key()];
  if (record.latest) {
    const Lease::Status last = record.latest->status();
    record.earlier_drops += last.drops;
    record.earlier_failed_attempts += last.failed_attempts;
  }
  return record.latest = std::move(lease);
}

Result<void> Leases::check_vacant(const FaultSite& site) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Lease> lease = live_lease(site);
  lock.unlock();
  // To the caller a fault is over once the drops stop, which is a few writes before its lease is.
  if (lease && lease->status().phase == Lease::Phase::kEnding &&
      lease->wait_until_disarmed(Clock::now() + kKernelPatience)) {
    lease = nullptr;
  }
  if (lease && lease->status().phase != Lease::Phase::kArmed) return occupied(site, "");
  const auto state = site.control->state(*site.kernel, site.directory);
  if (!state) return failure(state.error());
  if (lease && state->enabled) return occupied(site, state->armed ? "" : ", though it is spent");
  if (state->armed) return occupied(site, ", not by this exporter");
  return {};
}

Result<std::shared_ptr<Lease>> Leases::arm(const FaultSite& site, LeaseTerms terms,
                                           Clock::time_point give_up) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Lease> earlier = live_lease(site);
  const bool was_armed = earlier && earlier->status().phase == Lease::Phase::kArmed;
  lock.unlock();
  if (auto vacant = check_vacant(site); !vacant) return failure(vacant.error());
  if (was_armed) {
    // Vacant all the same: `hca-exporter disarm` or a driver reload has ended that fault.
    earlier->end("superseded");
    if (auto over = earlier->wait_until_disarmed(give_up); !over) return failure(over.error());
  }

  lock.lock();
  if (closed_) return refuse(Refusal::kBusy, "the exporter is stopping");
  if (Clock::now() >= give_up) return refuse(Refusal::kKernel, "arming took too long");
  if (live_lease(site)) return occupied(site, "");
  auto lease = replace(site, std::make_shared<Lease>(site, std::move(terms), journal_, audit_));
  lock.unlock();
  return lease->wait_until_armed(give_up).map([&] { return lease; });
}

Leases::Ending Leases::begin_ending(const std::string& cause,
                                    const std::optional<std::string>& device) {
  Ending ending;
  for (const auto& [key, record] : records()) {
    if (device && record.latest->site().device != *device) continue;
    if (record.latest->status().phase == Lease::Phase::kOver) continue;
    record.latest->end(cause);
    ending[key] = record.latest;
  }
  return ending;
}

Leases::Disarmed Leases::disarm(std::span<const FaultSite> sites, const std::string& cause,
                                Duration patience, const Ending& begun) {
  const auto give_up = Clock::now() + patience;
  Disarmed disarmed;
  for (const FaultSite& site : sites) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Lease> lease = live_lease(site);
    if (lease) {
      lease->end(cause);
    } else if (begun.contains(site.key())) {
      lease = begun.at(site.key());
    } else {
      lease = replace(site, std::make_shared<Lease>(site, cause, journal_, audit_));
    }
    disarmed.leases.push_back(std::move(lease));
  }
  std::string failures;
  for (const auto& lease : disarmed.leases) {
    const auto over = lease->wait_until_disarmed(give_up);
    if (!over) failures += (failures.empty() ? "" : "; ") + over.error().message;
  }
  if (!failures.empty()) disarmed.result = refuse(Refusal::kKernel, failures);
  return disarmed;
}

std::vector<FaultSite> Leases::held() const {
  std::vector<FaultSite> sites;
  for (const auto& [key, record] : records()) {
    if (record.latest->status().phase != Lease::Phase::kOver)
      sites.push_back(record.latest->site());
  }
  return sites;
}

void Leases::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

}  // namespace hca
