#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cerrno>
#include <ctime>
#include <thread>

#include "base/environment.h"
#include "base/files.h"
#include "exporter/cli/commands.h"
#include "exporter/cli/flags.h"
#include "exporter/cli/inspector.h"
#include "exporter/cli/screen.h"
#include "exporter/cli/signals.h"
#include "exporter/config/daemon_settings.h"
#include "exporter/sampling/sampler.h"
#include "exporter/views/terminal/totals.h"

namespace hca {
namespace {

// With --count, the tables should still be there afterwards.
bool takes_the_screen(const Settings& settings) {
  return has_terminal() && settings.count(flag::kTopCount) == 0;
}

bool wants_colour() { return has_terminal() && environment("NO_COLOR").empty(); }

std::string time_of_day() { return fmt::format("{:%T}", fmt::localtime(std::time(nullptr))); }

class Top {
 public:
  explicit Top(Runtime& runtime)
      : interval(runtime.settings.duration(flag::kInterval)),
        inspector_(runtime),
        sampler_(runtime.engine, runtime.catalog),
        totals_(to_seconds(interval)) {
    sample();
  }

  void sample() {
    HostState state = sampler_.next();
    totals_.add(state);
    findings_ = inspector_.judge(state);
    sampled_ = time_of_day();
    due = next_beat(due, interval);
  }

  [[nodiscard]] std::vector<std::string> lines(std::string_view hint, size_t rows) const {
    const std::string title = fmt::format(
        "{}  Errors, retries and congestion are counted since {}.{}", sampled_, began_, hint);
    return top_lines(title, totals_.ports(), findings_,
                     {terminal_size().columns, rows, wants_colour()});
  }

  const Duration interval;
  Clock::time_point due = Clock::now();

 private:
  Inspector inspector_;
  Sampler sampler_;
  Totals totals_;
  Findings findings_;
  std::string began_ = time_of_day();
  std::string sampled_;
};

ExitCode fill_screen(Runtime& runtime) {
  block_signals(all_signals());
  Top top(runtime);
  Screen screen;
  for (;;) {
    Screen::draw(top.lines("  q quits.", terminal_size().rows));
    const Screen::Event event = screen.wait_until(top.due);
    if (event == Screen::Event::kQuit) return kSuccess;
    if (event == Screen::Event::kTimeIsUp) top.sample();
  }
}

ExitCode print_tables(Runtime& runtime) {
  const uint64_t count = runtime.settings.count(flag::kTopCount);
  Top top(runtime);
  for (uint64_t printed = 0; count == 0 || printed < count; ++printed) {
    std::this_thread::sleep_until(top.due);
    top.sample();
    const std::string table =
        fmt::format("{}{}\n", printed > 0 ? "\n" : "", fmt::join(top.lines("", SIZE_MAX), "\n"));
    const auto written = write_whole(STDOUT_FILENO, table);
    if (written) continue;
    if (written.error().code == EPIPE) break;  // as with `| head`
    return runtime.refuse(kRunFailed, "standard output: " + written.error().message);
  }
  return kSuccess;
}

}  // namespace

void prepare_top(Settings& settings, const std::vector<std::string>& /*operands*/) {
  settings.set(setting::kScrapeMinInterval.name, "0s");
  // Pause frames are RoCE's main sign of congestion, and a minute is too long to wait for them.
  constexpr DurationSetting kStatistics{"collector.ethernet.statistics-interval", "10s", ""};
  settings.set(kStatistics.name, settings.text(kStatistics));
  if (takes_the_screen(settings)) block_signals(all_signals());
}

ExitCode top(Runtime& runtime) {
  runtime.log.keep_only_errors();  // the findings tell the same problems
  return takes_the_screen(runtime.settings) ? fill_screen(runtime) : print_tables(runtime);
}

}  // namespace hca
