#include "exporter/cli/check.h"

#include <string>

#include "base/json.h"
#include "exporter/cli/flags.h"
#include "exporter/config/daemon_settings.h"
#include "exporter/health/judge.h"
#include "exporter/health/settings.h"
#include "exporter/health/verdict.h"
#include "exporter/views/status/doctor_text.h"

namespace hca {
namespace {

std::string check_text(const Snapshot& snapshot, const Findings& findings) {
  std::string text = verdict_line(Facts(snapshot), findings) + "\n";
  for (const Finding& finding : findings) text += finding_line(finding) + "\n";
  return text;
}

}  // namespace

void prepare_check(Settings& settings, const std::vector<std::string>& /*operands*/) {
  // No file is read twice, and the kernel pauses each time the table of descriptors must grow.
  settings.set(setting::kMaxOpenFiles.name, "0");
}

ExitCode check(Runtime& runtime) {
  // A scheduler may take the first line of both outputs together for the reason.
  if (!runtime.settings.has(setting::kLogLevel)) runtime.log.keep_only_errors();
  const Snapshot snapshot = runtime.engine.scrape();
  const Findings findings = findings_of(snapshot, runtime.policy);
  const ExitCode printed =
      runtime.print(flag::wants_json(runtime.settings) ? json_text(verdict_json(findings))
                                                       : check_text(snapshot, findings));
  const bool fails =
      !findings.empty() && (findings.front().severity() == Severity::kCritical ||
                            runtime.settings.text(setting::kFailOn) == name_of(Severity::kWarning));
  return fails ? kRunFailed : printed;
}

ExitCode doctor(Runtime& runtime) {
  runtime.log.keep_only_errors();  // the report tells the same problems
  const Snapshot snapshot = runtime.engine.scrape();
  const Overview overview = overview_of(snapshot, findings_of(snapshot, runtime.policy));
  return runtime.print(flag::wants_json(runtime.settings) ? doctor_json(overview)
                                                          : doctor_text(overview));
}

}  // namespace hca
