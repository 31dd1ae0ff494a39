#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <thread>

#include "base/environment.h"
#include "base/files.h"
#include "base/text.h"
#include "exporter/cli/child.h"
#include "exporter/cli/commands.h"
#include "exporter/cli/flags.h"
#include "exporter/cli/inspector.h"
#include "exporter/cli/signals.h"
#include "exporter/config/daemon_settings.h"
#include "exporter/sampling/sampler.h"
#include "exporter/views/terminal/totals.h"

// `measure` is two processes. The one that was started only runs the command and delivers the
// report. A second one reads the adapters, so that neither a read that hangs nor a crash can hold
// up the command or end it.
//
// The two processes share a socket, which is the second one's standard input and output. It sends
// one byte when it has the first sample, and the report once the first has shut its side.
namespace hca {
namespace {

constexpr int kCannotRun = 126;
constexpr int kNoSuchCommand = 127;

// The kernel may answer from a cache of hardware counters for 10 ms, rounded up to its next tick.
constexpr Duration kCacheLifetime(25);

constexpr double kLongestWritePause = 10;

std::string job_id() {
  for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"}) {
    if (!environment(name).empty()) return std::string(environment(name));
  }
  return "";
}

// A path such as /dev/stderr can lead to a file that others write to.
bool is_own_file(const std::string& path) {
  struct stat file {};
  return path != "-" && !is_listed("/dev/std* /dev/fd/* /proc/*", path) &&
         stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode);
}

// The file holds a whole report at every moment, since one write covers all of the last.
Result<void> rewrite(int fd, std::string text) {
  const auto size = static_cast<off_t>(text.size());
  text.resize(std::max(size, lseek(fd, 0, SEEK_END)), '\n');
  lseek(fd, 0, SEEK_SET);
  if (auto written = write_whole(fd, text); !written) return written;
  return ftruncate(fd, size) == 0 ? Result<void>() : system_failure(errno);
}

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
                                 int output, bool is_file, Duration patience) {
  const bool began = !receive(socket, patience).empty();
  const auto status = run_child(command);
  if (!status) {
    complain_about(command.front(), status.error());
    _exit(status.error().code == ENOENT ? kNoSuchCommand : kCannotRun);
  }
  shutdown(socket.get(), SHUT_WR);
  std::string report;
  for (std::string part; began && !(part = receive(socket, patience)).empty();) report += part;
  const auto delivered = report.empty() ? failure("the adapters could not be read")
                         : is_file      ? rewrite(output, report)
                                        : write_whole(output, report);
  if (!delivered) complain_about("there is no report", delivered.error());
  end_like(*status);
}

}  // namespace

void start_measuring(Settings& settings, const std::vector<std::string>& command) {
  settings.set(setting::kScrapeMinInterval.name, "0s");
  const std::string path = settings.text(flag::kMeasureOutput);
  Fd file;
  if (!path.empty()) {
    file = Fd(path == "-"
                  ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)
                  : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666));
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
  run_and_report(command, ours, file ? file.get() : STDERR_FILENO, is_own_file(path),
                 ours ? patience : Duration(0));
}

ExitCode measure(Runtime& runtime) {
  runtime.log.keep_only_errors();
  const Duration interval = runtime.settings.duration(flag::kInterval);
  const auto on_clock = [] { return to_seconds(Clock::now().time_since_epoch()); };
  Inspector inspector(runtime);
  Sampler sampler(runtime.engine, runtime.catalog);
  Totals totals(to_seconds(interval));
  HostState state = sampler.complete();
  totals.add(state);
  const double start = on_clock();
  const auto report = [&](double end, bool has_ended) {
    const Findings findings = inspector.judge(state);
    const Measurement measurement{totals.ports(), start, end, state, findings, job_id(), has_ended};
    return flag::wants_json(runtime.settings) ? measurement_json(measurement)
                                              : measurement_text(measurement);
  };
  const std::string path = runtime.settings.text(flag::kMeasureOutput);
  const Fd file(is_own_file(path) ? open(path.c_str(), O_WRONLY | O_CLOEXEC) : -1);
  if (file) std::ignore = rewrite(file.get(), report(start, false));
  if (!write_whole(STDOUT_FILENO, "\n")) return kRunFailed;

  double next_write = start;
  for (auto due = Clock::now() + interval; !wait_for_input(STDIN_FILENO, due);
       due = next_beat(due, interval)) {
    totals.add(state = sampler.next());
    if (!file || state.clock < next_write) continue;
    std::ignore = rewrite(file.get(), report(state.clock, false));
    // Hundreds of hosts may be writing to one file server.
    next_write = state.clock + std::min((state.clock - start) / 10, kLongestWritePause);
  }
  const double end = on_clock();
  std::this_thread::sleep_for(kCacheLifetime);
  totals.add(state = sampler.complete());
  const std::string text = report(end, true);
  // The first process does this too, unless it has been killed.
  if (file) std::ignore = rewrite(file.get(), text);
  const auto sent = write_whole(STDOUT_FILENO, text);
  // A thread that hangs in the kernel would keep these open, and a pipeline waiting.
  close(STDERR_FILENO);
  shutdown(STDOUT_FILENO, SHUT_WR);
  return sent ? kSuccess : kRunFailed;
}

}  // namespace hca
