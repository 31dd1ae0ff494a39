// Ports whose own link has counted far more errors than those of like hosts.

#include <fmt/format.h>

#include <algorithm>

#include "exporter/remote/checks.h"
#include "exporter/remote/compare.h"
#include "exporter/remote/signs.h"
#include "model/words.h"

namespace hca::remote {
namespace {

constexpr double kFarMore = 10;

double hours_up(const HostSummary& host) { return std::max(1.0, host.uptime.value_or(0) / 3600); }

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

struct Usual {
  double total = 0, per_hour = 0;
};

// For each counter, the median of the hosts' worst ports.
std::map<std::string, Usual> usual_errors(const LikeHosts& like) {
  std::map<std::string, std::vector<double>> worst;
  for (size_t i = 0; i < like.size(); ++i) {
    for (const PortSummary& port : like[i]->ports) {
      for (const auto& [counter, total] : port.errors) {
        std::vector<double>& totals = worst.try_emplace(counter.name(), like.size()).first->second;
        totals[i] = std::max(totals[i], total);
      }
    }
  }
  std::map<std::string, Usual> usual;
  for (const auto& [name, totals] : worst) {
    std::vector<double> rates = totals;
    for (size_t i = 0; i < like.size(); ++i) rates[i] /= hours_up(*like[i]);
    usual[name] = {median_of(totals), median_of(std::move(rates))};
  }
  return usual;
}

}  // namespace

void find_odd_errors(const LikeHosts& like, const Policy& policy) {
  const auto usual = usual_errors(like);
  for (HostSummary* host : like) {
    const std::string others =
        like.size() == 2 ? like[host == like[0] ? 1 : 0]->named->name : "the usual like host";
    for (const PortSummary& port : host->ports) {
      const auto far_more = std::ranges::find_if(port.errors, [&](const auto& error) {
        const std::string name = error.first.name();
        // A few errors are many times none, and still do no harm.
        const double least =
            std::max(hourly_limit(name, policy), policy.boot_link_losses + kFarMore);
        return error.second >= std::max(least, kFarMore * usual.at(name).total) &&
               error.second / hours_up(*host) >= kFarMore * usual.at(name).per_hour;
      });
      if (far_more == port.errors.end() || host->explains(checks::kOddErrors, port.device))
        continue;
      const auto& [counter, total] = *far_more;
      host->add(
          checks::kOddErrors,
          fmt::format("{} has counted {}, against {:.0f} on {}", port.name(),
                      counted(total, counter.family->noun), usual.at(counter.name()).total, others),
          port.device, port.number);
    }
  }
}

}  // namespace hca::remote
