// Which ports are timed against which, and whether they may be.

#include <fmt/format.h>
#include <sched.h>

#include "base/numbers.h"
#include "base/text.h"
#include "collectors/kernel/rdma_netlink.h"
#include "exporter/probe/rates.h"
#include "exporter/probe/run.h"
#include "exporter/probe/writes.h"

namespace hca::probe {
namespace {

constexpr Duration kWritingTime(2000);
constexpr int kSecondOpinions = 2;

// Those of `allowed` that are in a list such as 0-15,32-47, or all of them if none is.
cpu_set_t processors_in(std::string_view list, const cpu_set_t& allowed) {
  cpu_set_t chosen{};
  for (std::string_view range : split(list, ",")) {
    const uint64_t first = parse_decimal(take_until(range, '-')).value_or(CPU_SETSIZE);
    const uint64_t last = parse_decimal(range).value_or(first);
    for (uint64_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed)) CPU_SET(cpu, &chosen);
    }
  }
  return CPU_COUNT(&chosen) > 0 ? chosen : allowed;
}

class Pairing {
 public:
  Pairing(const Plan& plan, const Stations& stations, ProbeResults& results)
      : plan_(plan), stations_(stations), results_(results) {
    ::sched_getaffinity(0, sizeof allowed_, &allowed_);
  }

  // Times the port with the best partner that it has not had yet.
  void time(size_t port, Direction direction) {
    if (!stations_[port] || !stations_[port]->port()->place.has_connections() ||
        !results_.unfinished.empty())
      return;
    const size_t partner = partner_for(port, direction);
    // Without a partner, one more try is enough.
    if (partner == port && std::ranges::count(results_.transfers, port, &Transfer::from) > 1)
      return;
    const auto timed = direction == Direction::kSending ? run(port, partner) : run(partner, port);
    if (!timed) results_.unfinished = timed.error().message;
  }

  [[nodiscard]] bool looks_slow(size_t port, Direction direction) const {
    const Transfer* best = best_transfer(results_, port, direction);
    return best != nullptr &&
           (faster_like(results_, port, direction) != nullptr || !best->error.empty() ||
            share_of(results_, *best) < expected_share(plan_.evidence, results_.ports[port]));
  }

 private:
  [[nodiscard]] const Adapter& adapter_of(size_t port) const {
    return *results_.ports[port].judged->adapter.adapter;
  }

  [[nodiscard]] bool is_clean(size_t from, size_t to) const {
    const Path* path = results_.path(from, to);
    return path != nullptr && path->carries() && path->full.received * 10 >= path->full.sent * 9;
  }

  [[nodiscard]] size_t partner_for(size_t port, Direction direction) const {
    const bool sends = direction == Direction::kSending;
    const auto merit = [&](size_t other) {
      const auto times = std::ranges::count_if(results_.transfers, [&](const Transfer& done) {
        return done.from == (sends ? port : other) && done.to == (sends ? other : port);
      });
      const Direction its = sends ? Direction::kReceiving : Direction::kSending;
      const JudgedPort& own = *results_.ports[port].judged;
      const JudgedPort& judged = *results_.ports[other].judged;
      // Two ports of one card share its PCIe link, and a partner of another kind may be slower.
      return std::tuple(
          judged->rate >= own->rate, judged.adapter->board_id == own.adapter->board_id,
          adapter_of(other).pci_device() != adapter_of(port).pci_device(), !looks_slow(other, its),
          -times, best_transfer(results_, other, its) == nullptr);
    };
    size_t best = port;
    for (size_t step = 1; step < results_.ports.size(); ++step) {
      const size_t other = (port + step) % results_.ports.size();
      if (is_clean(port, other) && is_clean(other, port) &&
          (best == port || merit(other) > merit(best)))
        best = other;
    }
    return best;
  }

  Result<Writing> end_at(size_t port, size_t other) {
    const Adapter& adapter = adapter_of(port);
    size_t own = 0;
    for (size_t i = 0; i < stations_.size(); ++i)
      own += stations_[i] && &adapter_of(i) == &adapter ? 1 : 0;
    // A job may have started since the last look.
    if (auto idle = check_idle(plan_.kernel, plan_.host, adapter, own); !idle)
      return failure(idle.error());
    const Endpoint& endpoint = *stations_[port]->port();
    const auto route = port == other
                           ? route_to_itself(endpoint)
                           : route_between(plan_.kernel, endpoint, *stations_[other]->port());
    if (!route) return failure(route.error());
    const std::string list = fmt::format("{}/devices/system/node/node{}/cpulist",
                                         plan_.host.paths.sysfs, adapter.numa_node);
    const cpu_set_t near = processors_in(plan_.kernel.text_or_empty(list), allowed_);
    return Writing{endpoint, *route, [near] { ::sched_setaffinity(0, sizeof near, &near); }};
  }

  Result<void> run(size_t from, size_t to) {
    if (time_until(plan_.deadline) < kWritingTime * 3 / 2) return failure("the time ran out");
    const auto source = end_at(from, to);
    if (!source) return failure(source.error());
    const auto target = end_at(to, from);
    if (!target) return failure(target.error());
    const auto rate = time_writes(*source, *target, kWritingTime);
    if (!rate && is_of_caller(rate.error()))
      return failure(rate.error().message + "; see ulimit -l");
    results_.transfers.push_back({from, to, rate.value_or(0), rate ? "" : rate.error().message});
    return {};
  }

  const Plan& plan_;
  const Stations& stations_;
  ProbeResults& results_;
  cpu_set_t allowed_{};
};

}  // namespace

// Every job has a protection domain, and a monitor that only holds the device open has none.
Result<void> check_idle(Kernel& kernel, const Host& host, const Adapter& adapter, size_t own) {
  const ObjectType& domains = *std::ranges::find(kObjectTypes, "pd", &ObjectType::name);
  for (const auto& device : host.devices) {
    const bool is_itself = device->name == adapter.name;
    const bool is_carved = device->has_local_parent() && !adapter.pci_address.empty() &&
                           (device->parent_pci_address == adapter.pci_address ||
                            device->pci_address == adapter.pci_address);
    if (!is_itself && !is_carved) continue;
    const auto objects = RdmaNetlink(kernel, device->name).list(domains);
    if (!objects)
      return failure_in("cannot tell whether a job holds " + printable(device->name),
                        objects.error());
    if (static_cast<size_t>(std::ranges::count(*objects, false, &VerbsObject::in_kernel)) <=
        (is_itself ? own : 0))
      continue;
    return failure(fmt::format("{0} is in use by a job, as `rdma resource show pd dev {0}` shows",
                               printable(device->name)),
                   EBUSY);
  }
  return {};
}

void measure_bandwidth(const Plan& plan, const Stations& stations, ProbeResults& results) {
  Pairing pairing(plan, stations, results);
  for (int opinion = 0; opinion <= kSecondOpinions; ++opinion) {
    for (const Direction direction : {Direction::kSending, Direction::kReceiving}) {
      for (size_t port = 0; port < results.ports.size(); ++port) {
        const bool is_due = opinion == 0 ? best_transfer(results, port, direction) == nullptr
                                         : pairing.looks_slow(port, direction);
        if (is_due) pairing.time(port, direction);
      }
    }
  }
}

}  // namespace hca::probe
