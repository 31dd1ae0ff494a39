#include "exporter/cli/serve.h"

#include <systemd/sd-daemon.h>

#include "exporter/cli/process.h"
#include "exporter/cli/version.h"
#include "exporter/config/daemon_settings.h"
#include "exporter/http/scrape_routes.h"
#include "exporter/http/server.h"

namespace hca {
namespace {

// An idle client holds a thread until it times out, so most of these are spares.
constexpr unsigned kScrapeThreads = 64;

void wait_for_stop(Runtime& runtime) {
  uint64_t watchdog_microseconds = 0;
  const bool watched = sd_watchdog_enabled(0, &watchdog_microseconds) > 0;
  const Duration pause = watched ? Duration(watchdog_microseconds / 3000) : std::chrono::hours(24);
  while (!wait_for_stop_signal(pause)) {
    // This needs the engine's lock, so a wedged engine stops the pings. A stuck adapter does not:
    // a restart would not free it.
    sd_notifyf(0, "WATCHDOG=1\nSTATUS=Stuck reads: %zu", runtime.engine.stuck_reads());
  }
}

}  // namespace

ExitCode serve(Runtime& runtime) {
  block_stop_signals();
  const Settings& settings = runtime.settings;
  ScrapeRoutes routes({runtime.collectors, runtime.engine, runtime.page, runtime.own_metrics,
                       settings.text(setting::kTelemetryPath), version()});
  const auto server = Server::start(
      {*parse_address(settings.text(setting::kListenAddress)), setting::kListenAddress.name,
       kScrapeThreads},
      [&routes](const Request& request) { return routes.handle(request); }, runtime.log);
  if (!server) return runtime.refuse(kRunFailed, server.error());

  runtime.log.info("listening",
                   {{"address", (*server)->address().text()}, {"version", std::string(version())}});
  sd_notify(0, "READY=1");
  wait_for_stop(runtime);

  sd_notify(0, "STOPPING=1");
  runtime.log.info("stopping");
  runtime.engine.interrupt();
  runtime.exit_if_stuck(kSuccess, (*server)->stop(Duration(500)));
  return kSuccess;
}

}  // namespace hca
