#include "exporter/cli/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cstdio>
#include <vector>

#include "base/files.h"
#include "exporter/cli/child.h"
#include "exporter/cli/runtime.h"
#include "exporter/cli/signals.h"

namespace hca {
namespace {

// Time is counted in these, so that none passes while Ctrl-Z or a slow reader holds us up.
constexpr Duration kTick(100);
// Enough for a sanitizer's last checks.
constexpr Duration kCleaningUp = std::chrono::seconds(10);

struct Outcome {
  int code;
  int is_stuck;
};

// Where the child sends its Outcome. Like the standard descriptors, it belongs to the process.
int outcome_descriptor = -1;

void send_outcome(Outcome outcome) {
  if (outcome_descriptor < 0) return;
  write_whole(outcome_descriptor, {reinterpret_cast<const char*>(&outcome), sizeof outcome});
}

// Standard output, standard error, or both if they are one pipe, which keeps their order.
struct Relay {
  std::vector<int> outputs;
  ino_t inode;
  Pipe pipe = make_pipe();
};

// Nobody waits for the end of a file or a terminal, so the child gets those as they are.
std::vector<Relay> make_relays() {
  std::vector<Relay> relays;
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat file {};
    if (fstat(output, &file) != 0 || !(S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode))) continue;
    if (relays.empty() || relays.back().inode != file.st_ino) relays.push_back({{}, file.st_ino});
    relays.back().outputs.push_back(output);
  }
  std::erase_if(relays, [](const Relay& relay) { return !relay.pipe.reader; });
  return relays;
}

template <class Message>
bool take(const Fd& from, Message& message) {
  return read(from.get(), &message, sizeof message) == sizeof message;
}

// A failure to write to standard output is kept in `output`.
void pass_on(const std::vector<Relay>& relays, Result<void>& output) {
  for (const Relay& relay : relays) {
    int size = 0;
    if (ioctl(relay.pipe.reader.get(), FIONREAD, &size) != 0 || size == 0) continue;
    std::string text(size, '\0');
    if (read(relay.pipe.reader.get(), text.data(), text.size()) != size) continue;
    const auto written = write_whole(relay.outputs.front(), text);
    if (!written && relay.outputs.front() == STDOUT_FILENO) output = written;
  }
}

[[noreturn]] void supervise(pid_t child, const Fd& child_changed, const Fd& outcomes,
                            const std::vector<Relay>& relays, std::optional<Duration> patience) {
  std::vector<pollfd> inputs{{child_changed.get(), POLLIN, 0}, {outcomes.get(), POLLIN, 0}};
  for (const Relay& relay : relays) inputs.push_back({relay.pipe.reader.get(), POLLIN, 0});
  Duration left = patience.value_or(Duration::max());
  std::optional<int> code;
  Result<void> output;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (left <= Duration(0)) {
      kill(child, SIGKILL);
      if (!code) complain("no answer within " + format_duration(patience.value_or(kTick)));
      status = W_EXITCODE(code.value_or(kRunFailed), 0);
      break;
    }
    if (poll(inputs.data(), inputs.size(), kTick.count()) == 0) left -= kTick;
    if (signalfd_siginfo ignored{}; inputs[0].revents != 0) take(child_changed, ignored);
    if (Outcome outcome{}; inputs[1].revents != 0 && take(outcomes, outcome)) {
      code = outcome.code;
      left = outcome.is_stuck != 0 ? kTick : kCleaningUp;
    }
    pass_on(relays, output);
  }
  pass_on(relays, output);
  if (!output) complain("standard output: " + output.error().message);
  end_like(status == 0 && !output ? W_EXITCODE(kRunFailed, 0) : status);
}

}  // namespace

void continue_in_child(std::optional<Duration> patience) {
  // A pipe must not take the place of a closed standard descriptor. Writing to these fails too.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  const std::vector<Relay> relays = make_relays();
  const Pipe outcomes = make_pipe();
  const sigset_t child_signal = signal_set({SIGCHLD});
  std::signal(SIGCHLD, SIG_DFL);  // ignoring it loses the status
  block_signals(child_signal);
  const Fd child_changed(signalfd(-1, &child_signal, SFD_CLOEXEC));
  // Where there can be no second process, the command still runs.
  const pid_t child = outcomes.reader && child_changed ? fork_dependent() : -1;
  if (child > 0) {
    std::signal(SIGPIPE, SIG_IGN);
    supervise(child, child_changed, outcomes.reader, relays, patience);
  }
  if (child < 0) return;
  for (const Relay& relay : relays) {
    for (const int output : relay.outputs) dup2(relay.pipe.writer.get(), output);
  }
  outcome_descriptor = fcntl(outcomes.writer.get(), F_DUPFD_CLOEXEC, 0);
}

void announce_status(int code) { send_outcome({code, 0}); }

void exit_at_once(int code) {
  send_outcome({code, 1});
  std::_Exit(code);
}

}  // namespace hca
