#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ctime>

#include "base/files.h"
#include "base/text.h"
#include "collectors/kernel/live/live_kernel.h"
#include "collectors/kernel/recording/format.h"
#include "collectors/kernel/recording/recording_kernel.h"
#include "collectors/kernel/recording/replay_kernel.h"
#include "collectors/redaction/redact.h"
#include "exporter/cli/commands.h"
#include "exporter/cli/flags.h"
#include "exporter/cli/inspector.h"
#include "exporter/cli/version.h"
#include "exporter/config/daemon_settings.h"
#include "exporter/config/recorded_settings.h"
#include "exporter/health/judge.h"
#include "exporter/history/format.h"
#include "exporter/history/redact.h"

namespace hca {
namespace {

Result<Recording> load_recording(const std::string& path) {
  const auto text = read_all(path, kMaxRecordingBytes);
  if (text || text.error().code != EFBIG) return text.and_then(parse_recording);
  return failure(fmt::format("a recording can be at most {} MiB", kMaxRecordingBytes >> 20));
}

// A slow adapter is waited for as long as it keeps answering. A hung one is not.
KernelAnswers read_once_through(const RecordingKernel& kernel, Runtime& runtime,
                                Inspector& inspector, RecordedSettings& settings) {
  // Where a fault can be armed, a check also reads the journal.
  const auto leases = runtime.policy.leases;
  runtime.policy.leases = [&] {
    record_journal(runtime.settings, settings);
    return leases();
  };
  const Findings findings = inspector.look().findings;
  runtime.policy.leases = leases;
  for (const Finding& finding : findings) {
    if (finding.since) inspector.stored()->findings_since[key_of(finding)] = *finding.since;
  }
  const Duration timeout = runtime.settings.duration(setting::kScrapeTimeout);
  while (!runtime.engine.settle(Duration(50)) && Clock::now() - kernel.last_call() < timeout) {
  }
  return kernel.answers();
}

Recording::Texts origin(const Settings& settings) {
  // A copy of a recording is still about the first host.
  if (settings.has(flag::kReplay)) {
    return load_recording(settings.text(flag::kReplay)).value_or(Recording()).origin;
  }
  utsname system{};
  ::uname(&system);
  return {{"release", std::string(version())},
          {"commit", std::string(commit())},
          {"kernel", system.release},
          {"machine", system.machine},
          {"time", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}};
}

Result<void> save(const std::string& path, const std::string& text) {
  if (text.size() > kMaxRecordingBytes) {
    return failure(fmt::format("it would be over {} MiB: record fewer devices or collectors",
                               kMaxRecordingBytes >> 20));
  }
  std::FILE* file = path == "-" ? stdout : std::fopen(path.c_str(), "we");
  if (file == nullptr) return system_failure(errno);
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  const bool closed = (file == stdout ? std::fflush(file) : std::fclose(file)) == 0;
  if (written && closed) return {};
  return system_failure(errno);
}

}  // namespace

Result<std::unique_ptr<Kernel>> open_kernel(Settings& settings, const Schema& schema) {
  if (!settings.has(flag::kReplay)) {
    return std::make_unique<LiveKernel>(settings.text(setting::kSysfs));
  }
  const std::string path = settings.text(flag::kReplay);
  if (path.empty()) return failure("--replay: expected a path, found nothing");
  auto recording = load_recording(path);
  const auto adopted = recording.and_then([&](const Recording& loaded) {
    return adopt_recorded_settings(loaded.settings, schema, settings);
  });
  if (!adopted) return failure_in("cannot replay " + clean_text(path), adopted.error());
  settings.set(kRecordedHistory.name, std::move(recording->history));
  return std::make_unique<ReplayKernel>(std::move(recording->answers));
}

ExitCode record(Runtime& runtime) {
  const std::string path = runtime.settings.text(flag::kRecordOutput);
  if (path.empty()) {
    return runtime.refuse(kBadSettings, "record needs --output=FILE");
  }
  const bool redacting = runtime.settings.enabled(flag::kRedact);
  Recording recording{.origin = origin(runtime.settings),
                      .settings = settings_to_record(runtime.settings, runtime.schema),
                      .answers = {}};
  Inspector inspector(runtime, Inspector::kWithWorkloads);
  recording.answers = read_once_through(dynamic_cast<RecordingKernel&>(*runtime.kernel), runtime,
                                        inspector, recording.settings);
  StandIns stand_ins;
  if (redacting) recording = redact(recording, runtime.settings.text(setting::kProcfs), stand_ins);
  if (inspector.history() != nullptr) {
    if (redacting) redact(*inspector.stored(), stand_ins);
    recording.history = print_history(*inspector.history()) + inspector.history()->stays.lines();
  }
  if (const auto saved = save(path, print_recording(recording)); !saved) {
    return runtime.refuse(kRunFailed, clean_text(path) + ": " + saved.error().message);
  }
  const auto stuck = std::ranges::count_if(
      recording.answers, [](const auto& entry) { return entry.second.error == never_returned(); });
  runtime.log.drain(Duration(200));
  fmt::print(stderr, "Recorded {} answers{}. {}\n", recording.answers.size(),
             stuck > 0 ? fmt::format(", of which {} did not come in time", stuck) : "",
             redacting ? "Private values were replaced."
                       : "It holds GUIDs, addresses and names; --redact replaces them.");
  return kSuccess;
}

}  // namespace hca
