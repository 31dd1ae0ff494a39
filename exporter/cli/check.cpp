#include "exporter/cli/check.h"

#include <algorithm>
#include <string>

#include "base/json.h"
#include "exporter/cli/flags.h"
#include "exporter/cli/hosts.h"
#include "exporter/cli/inspector.h"
#include "exporter/config/daemon_settings.h"
#include "exporter/config/finding_settings.h"
#include "exporter/health/verdict.h"
#include "exporter/views/status/doctor_text.h"

namespace hca {
namespace {

std::string check_text(const Look& look, const std::string& note) {
  const std::string text = verdict_text(look.state, look.findings);
  return text + (note.empty() ? "" : note + "\n");
}

std::string check_json(const Look& look, const std::string& note) {
  Json json = verdict_json(look.findings);
  if (!note.empty()) json["note"] = note;
  return json_text(json);
}

// A file that was written for the daemon may turn these off, and a dead host would then pass.
Result<void> check_collectors(const Engine& engine) {
  for (const char* needed : {"device", "ports"}) {
    const auto is_it = [&](const Engine::Enabled& one) { return one.collector->name == needed; };
    if (std::ranges::any_of(engine.collectors(), is_it)) continue;
    return failure(std::string("check needs a collector that is off; add --collector.") + needed);
  }
  return {};
}

}  // namespace

void prepare_check(Settings& settings, const std::vector<std::string>& /*operands*/) {
  // No file is read twice, and the kernel pauses each time the table of descriptors must grow.
  settings.set(setting::kMaxOpenFiles.name, "0");
}

bool fails_check(const Findings& findings, const Settings& settings) {
  return !findings.empty() && (findings.front().severity == Severity::kCritical ||
                               settings.text(setting::kFailOn) == name_of(Severity::kWarning));
}

ExitCode check(Runtime& runtime) {
  // A scheduler may take the first line of both outputs together for the reason.
  if (!runtime.settings.has(setting::kLogLevel)) runtime.log.keep_only_errors();
  if (!runtime.operands.empty() || runtime.settings.enabled(kUnfit)) return check_hosts(runtime);
  if (const auto enough = check_collectors(runtime.engine); !enough)
    return runtime.refuse(kBadSettings, enough.error());
  Inspector inspector(runtime);
  const Look look = inspector.look();
  const Findings& findings = look.findings;
  const ExitCode printed = runtime.print(
      (flag::wants_json(runtime.settings) ? check_json : check_text)(look, inspector.note()));
  return fails_check(findings, runtime.settings) ? kRunFailed : printed;
}

ExitCode doctor(Runtime& runtime) {
  runtime.log.keep_only_errors();  // the report tells the same problems
  Inspector inspector(runtime);
  const Look look = inspector.look();
  const Overview overview = overview_of(look, inspector.history(), runtime.policy);
  return runtime.print(flag::wants_json(runtime.settings) ? doctor_json(overview)
                                                          : doctor_text(overview));
}

}  // namespace hca
