#include "exporter/cli/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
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

class Supervisor {
 public:
  Supervisor(pid_t child, std::vector<Relay>& relays, std::optional<Duration> patience)
      : child_(child), relays_(relays), patience_(patience), left_(patience) {}

  [[noreturn]] void run(const Fd& child_changed, const Fd& outcomes) {
    int status = 0;
    while (waitpid(child_, &status, WNOHANG) == 0) {
      if (left_ && *left_ <= Duration(0)) give_up();
      std::vector<pollfd> inputs{{child_changed.get(), POLLIN, 0}, {outcomes.get(), POLLIN, 0}};
      for (const Relay& relay : relays_) inputs.push_back({relay.pipe.reader.get(), POLLIN, 0});
      if (poll(inputs.data(), inputs.size(), kTick.count()) == 0 && left_) *left_ -= kTick;
      if (signalfd_siginfo ignored{}; inputs[0].revents != 0) take(child_changed, ignored);
      if (Outcome outcome{}; inputs[1].revents != 0 && take(outcomes, outcome)) {
        code_ = outcome.code;
        left_ = outcome.is_stuck != 0 ? kTick : kCleaningUp;
      }
      pass_on();
    }
    finish(status);
  }

 private:
  template <class Message>
  static bool take(const Fd& from, Message& message) {
    return read(from.get(), &message, sizeof message) == sizeof message;
  }

  void pass_on() {
    for (Relay& relay : relays_) {
      int size = 0;
      if (ioctl(relay.pipe.reader.get(), FIONREAD, &size) != 0 || size == 0) continue;
      std::string text(size, '\0');
      if (read(relay.pipe.reader.get(), text.data(), text.size()) != size) continue;
      const auto written = write_whole(relay.outputs.front(), text);
      if (!written && relay.outputs.front() == STDOUT_FILENO) output_ = written;
    }
  }

  [[noreturn]] void give_up() {
    kill(child_, SIGKILL);
    if (!code_) complain("no answer within " + format_duration(patience_.value_or(kTick)));
    finish(W_EXITCODE(code_.value_or(kRunFailed), 0));
  }

  [[noreturn]] void finish(int status) {
    pass_on();
    if (!output_) complain("standard output: " + output_.error().message);
    end_like(status == 0 && !output_ ? W_EXITCODE(kRunFailed, 0) : status);
  }

  pid_t child_;
  std::vector<Relay>& relays_;
  std::optional<Duration> patience_;
  std::optional<Duration> left_;
  std::optional<int> code_;
  Result<void> output_;
};

}  // namespace

void continue_in_child(std::optional<Duration> patience) {
  // A pipe must not take the place of a closed standard descriptor. Writing to these fails too.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  std::vector<Relay> relays = make_relays();
  const Pipe outcomes = make_pipe();
  const sigset_t child_signal = signal_set({SIGCHLD});
  std::signal(SIGCHLD, SIG_DFL);  // ignoring it loses the status
  pthread_sigmask(SIG_BLOCK, &child_signal, nullptr);
  const Fd child_changed(signalfd(-1, &child_signal, SFD_CLOEXEC));
  // Where there can be no second process, the command still runs.
  const pid_t child = outcomes.reader && child_changed ? fork_dependent() : -1;
  if (child > 0) {
    std::signal(SIGPIPE, SIG_IGN);
    Supervisor(child, relays, patience).run(child_changed, outcomes.reader);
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
