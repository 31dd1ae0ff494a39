#include "exporter/health/judge.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "exporter/health/checks.h"
#include "exporter/health/found.h"

namespace hca {
namespace {

bool is_ignored(const Finding& finding, const Policy& policy) {
  const std::string check(finding.check->name);
  const std::string on_device = check + ":" + finding.device;
  return policy.ignored.contains(check) || policy.ignored.contains(on_device) ||
         policy.ignored.contains(on_device + "/" + finding.port);
}

bool explains(const Finding& cause, const Finding& effect, const Policy& policy) {
  if (!cause.port.empty() && !effect.port.empty() && cause.port != effect.port) return false;
  if (!has_word(effect.check->yields_to, cause.check->name)) return false;
  // Ignoring a fault silences its lesser signs too, but never something critical.
  return effect.severity() == Severity::kWarning || !is_ignored(cause, policy);
}

auto key_of(const Finding& finding) {
  return std::tie(finding.check, finding.device, finding.port);
}

}  // namespace

Findings run_checks(const Facts& facts, const Policy& policy) {
  Findings findings;
  for (const Check& check : checks()) {
    Found found(check, findings);
    check.find(facts, policy, found);
  }
  return findings;
}

Findings sift(Findings found, const Policy& policy) {
  std::ranges::stable_sort(found, {}, key_of);
  // By check as well as by device, so that a device with many ports costs no more for each.
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::map<Key, const Finding*> by_place;
  for (const Finding& finding : found) {
    by_place.emplace(Key(finding.check->name, finding.device, finding.port), &finding);
  }
  const auto is_explained = [&](const Finding& effect) {
    return std::ranges::any_of(split(effect.check->yields_to, " "), [&](std::string_view check) {
      auto cause = by_place.find({check, effect.device, effect.port});
      if (cause == by_place.end()) cause = by_place.lower_bound({check, effect.device, ""});
      return cause != by_place.end() && cause->second->device == effect.device &&
             explains(*cause->second, effect, policy);
    });
  };

  Findings kept;
  for (const Finding& finding : found) {
    if (is_ignored(finding, policy) || is_explained(finding)) continue;
    // A check has one series for each place, so what it finds there twice is told together.
    if (kept.empty() || key_of(kept.back()) != key_of(finding)) {
      kept.push_back(finding);
    } else if (kept.back().summary.find(finding.summary) == std::string::npos) {
      kept.back().summary += "; " + finding.summary;
    }
  }
  std::ranges::stable_sort(
      kept, {}, [](const Finding& finding) { return std::pair(finding.check, -finding.extent); });
  return kept;
}

}  // namespace hca
