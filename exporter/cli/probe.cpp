#include "exporter/cli/probe.h"

#include <fmt/format.h>

#include "base/numbers.h"
#include "base/text.h"
#include "collectors/core/profile.h"
#include "exporter/cli/check.h"
#include "exporter/cli/flags.h"
#include "exporter/cli/supervisor.h"
#include "exporter/config/daemon_settings.h"
#include "exporter/health/verdict.h"
#include "exporter/probe/findings.h"
#include "exporter/probe/report.h"
#include "exporter/probe/run.h"
#include "exporter/sampling/state_of.h"
#include "model/pkey.h"

namespace hca {
namespace {

template <uint64_t kMost>
Result<void> check_at_most(std::string_view text) {
  if (text.empty() || parse_number(text).value_or(UINT64_MAX) <= kMost) return {};
  return failure(fmt::format("expected a number from 0 to {}", kMost));
}

Result<void> check_probe_pkey(std::string_view text) {
  if (text.empty()) return {};
  return parse_pkey(text).map([](uint16_t /*key*/) {});
}

Result<void> check_probe_timeout(std::string_view text) {
  if (parse_duration(text).value_or(Duration(0)) >= Duration(1000)) return {};
  return failure("expected at least 1s");
}

constexpr SwitchSetting kProbeBandwidth{
    "bandwidth", "false",
    "Also time writes, one pair of ports at a time; refused while a job holds an adapter"};
constexpr TextSetting kProbeGidIndex{"gid-index", "", "Send from and to the GIDs at this index",
                                     check_at_most<UINT8_MAX>};
constexpr TextSetting kProbePkey{
    "pkey", "", "Send in this partition, such as 0x8001, if not in a port's first as a full member",
    check_probe_pkey};
constexpr TextSetting kProbeServiceLevel{
    "service-level", "0", "Send with this service level, as NCCL_IB_SL", check_at_most<15>};
constexpr TextSetting kProbeTrafficClass{
    "traffic-class", "0", "Send with this traffic class, as NCCL_IB_TC: four times the DSCP",
    check_at_most<UINT8_MAX>};
constexpr DurationSetting kProbeTimeout{"timeout", "20s",
                                        "End within this long; with --bandwidth the default is 3m",
                                        check_probe_timeout};

probe::Choices choices_in(const Settings& settings) {
  const auto byte = [&](const TextSetting& flag) {
    const auto number = parse_number(settings.text(flag));
    return number ? std::optional(static_cast<uint8_t>(*number)) : std::nullopt;
  };
  const auto pkey = parse_pkey(settings.text(kProbePkey));
  return {byte(kProbeGidIndex), pkey ? std::optional(*pkey) : std::nullopt,
          byte(kProbeServiceLevel).value_or(0), byte(kProbeTrafficClass).value_or(0)};
}

ExitCode print_probe(Runtime& runtime, const Evidence& evidence,
                     const probe::ProbeResults& results) {
  const Findings findings = probe::probe_findings(evidence, results);
  Json json = verdict_json(findings);
  json.update(probe::results_json(results));
  const ExitCode printed =
      runtime.print(flag::wants_json(runtime.settings)
                        ? json_text(json)
                        : verdict_text(evidence.host, findings) + probe::results_text(results));
  return fails_check(findings, runtime.settings) ? kRunFailed : printed;
}

}  // namespace

std::vector<const Setting*> probe_flags() {
  return {&flag::kFormat,      &kProbeBandwidth,    &kProbeGidIndex, &kProbePkey,
          &kProbeServiceLevel, &kProbeTrafficClass, &kProbeTimeout};
}

void prepare_probe(Settings& settings, const std::vector<std::string>& operands) {
  prepare_check(settings, operands);
  // The counters are read twice in quick succession, whatever the daemon's settings leave out.
  settings.set(setting::kScrapeMinInterval.name, "0s");
  settings.set("collector.counters.min-interval", "0s");
  settings.set(kMetricProfile.name, std::string(kMetricProfile.fallback));
  if (settings.enabled(kProbeBandwidth) && !settings.has(kProbeTimeout))
    settings.set(kProbeTimeout.name, "3m");
}

ExitCode probe_host(Runtime& runtime) {
  const Settings& settings = runtime.settings;
  const Duration timeout = settings.duration(kProbeTimeout);
  const auto end = Clock::now() + timeout - Duration(200);  // which leaves time to print and exit
  if (!settings.has(setting::kLogLevel)) runtime.log.keep_only_errors();
  const probe::Verbs verbs;
  if (const auto loaded = verbs.loaded(); !loaded) {
    return runtime.refuse(kRunFailed, {0,
                                       "probe needs rdma-core: install the packages libibverbs1 "
                                       "and ibverbs-providers, or libibverbs on RHEL (" +
                                           printable(loaded.error().message) + ")"});
  }
  const auto look = [&](Reach most) {
    return runtime.engine.scrape(time_until(end) / 3, [most](const Collector& collector) {
      return collector.reach <= most;
    });
  };
  const Snapshot snapshot = look(Reach::kPortState);
  if (!snapshot.host)
    return runtime.refuse(kRunFailed, {0, "listing the adapters does not return"});
  const HostState state = state_of(snapshot);
  const Evidence evidence(state, nullptr, runtime.policy);

  probe::Crew crew;
  const probe::Plan plan{verbs,
                         *runtime.kernel,
                         *snapshot.host,
                         evidence,
                         crew,
                         [&] { return state_of(look(Reach::kCounters)); },
                         choices_in(settings),
                         settings.enabled(kProbeBandwidth),
                         end - std::min(timeout / 10, Duration(1000))};
  // The probe keeps its own deadline, unless the kernel holds one of its calls.
  auto outcome =
      crew.run<Result<probe::ProbeResults>>({[&] { return probe::run_probe(plan); }}, end).front();
  if (!outcome)
    outcome = probe::ProbeResults{.unfinished = "a call to an adapter did not return in time"};
  const ExitCode code = *outcome ? print_probe(runtime, evidence, **outcome)
                                 : runtime.refuse(kRunFailed, outcome->error());
  if (crew.has_left_threads()) exit_at_once(code);
  return code;
}

}  // namespace hca
