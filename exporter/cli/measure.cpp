#include "exporter/cli/measure.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/fd.h"
#include "base/files.h"
#include "exporter/cli/child.h"
#include "exporter/cli/flags.h"
#include "exporter/cli/signals.h"
#include "exporter/config/daemon_settings.h"
#include "exporter/health/words.h"
#include "exporter/sampling/sampler.h"
#include "exporter/views/terminal/measurement.h"

// The two processes share a socket, which is the second one's standard input and output. It sends
// one byte when it has the first sample, and the report once the first has shut its side.
namespace hca {
namespace {

constexpr int kCannotRun = 126;
constexpr int kNoSuchCommand = 127;

// The kernel may answer from a cache of hardware counters for 10 ms, rounded up to its next tick.
constexpr Duration kCacheLifetime(25);

void complain_about(std::string_view subject, const Error& error) {
  complain(printable(subject) + ": " + error.message);
}

// Nothing if the other process has ended or has been silent for `patience`.
std::string receive(const Fd& socket, Duration patience) {
  std::array<char, 4096> buffer{};
  if (!wait_for_input(socket.get(), Clock::now() + patience)) return "";
  const ssize_t size = read(socket.get(), buffer.data(), buffer.size());
  return size > 0 ? std::string(buffer.data(), size) : "";
}

// It runs apart from the command's terminal and signals, and ends when the socket is closed.
void become_reader(const Fd& socket) {
  setsid();
  prctl(PR_SET_NAME, "hca-measure");
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_IGN);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO}) dup2(socket.get(), fd);
}

[[noreturn]] void run_and_report(const std::vector<std::string>& command, const Fd& socket,
                                 int output, Duration patience) {
  const bool began = !receive(socket, patience).empty();
  const auto status = run_child(command);
  if (!status) {
    complain_about(command.front(), status.error());
    _exit(status.error().code == ENOENT ? kNoSuchCommand : kCannotRun);
  }
  shutdown(socket.get(), SHUT_WR);
  std::string report;
  for (std::string part; began && !(part = receive(socket, patience)).empty();) report += part;
  const auto delivered =
      report.empty() ? failure("the adapters could not be read") : write_whole(output, report);
  if (!delivered) complain_about("there is no report", delivered.error());
  end_like(*status);
}

}  // namespace

void start_measuring(Settings& settings, const std::vector<std::string>& command) {
  settings.set(setting::kScrapeMinInterval.name, "0s");
  const std::string path = settings.text(kMeasureOutput);
  Fd file;
  if (!path.empty()) {
    file = Fd(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666));
    if (!file) {
      complain_about(path, system_failure(errno).value());
      _exit(kBadSettings);
    }
  }
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  Fd ours(ends[0]);
  Fd theirs(ends[1]);
  // If there can be no second process, the command still runs.
  if (ours && fork() == 0) {
    ours = Fd();
    file = Fd();
    const Fd socket(fcntl(theirs.get(), F_DUPFD, 3));  // clear of the standard three
    theirs = Fd();
    return become_reader(socket);
  }
  theirs = Fd();
  const Duration patience = settings.duration(setting::kScrapeTimeout) + std::chrono::seconds(5);
  run_and_report(command, ours, file ? file.get() : STDERR_FILENO, ours ? patience : Duration(0));
}

ExitCode measure(Runtime& runtime) {
  runtime.log.keep_only_errors();
  const Duration interval = runtime.settings.duration(flag::kInterval);
  Sampler sampler(runtime.engine, runtime.catalog, Watch::needs, {Reach::kCounters});
  Watch watch(interval);
  watch.add(sampler.complete());
  const auto start = Clock::now();
  if (!write_whole(STDOUT_FILENO, "\n")) return kRunFailed;
  for (auto due = start + interval; !wait_for_input(STDIN_FILENO, due);) {
    watch.add(sampler.next());
    due = next_beat(due, interval);
  }
  const auto end = Clock::now();
  std::this_thread::sleep_for(kCacheLifetime);
  watch.add(sampler.complete());

  const Measurement measurement{watch.ports(), start, end};
  const bool json = flag::wants_json(runtime.settings);
  const auto sent = write_whole(
      STDOUT_FILENO, json ? measurement_json(measurement) : measurement_text(measurement));
  // A thread that hangs in the kernel would keep these open, and a pipeline waiting.
  close(STDERR_FILENO);
  shutdown(STDOUT_FILENO, SHUT_WR);
  return sent ? kSuccess : kRunFailed;
}

}  // namespace hca
