#include "exporter/cli/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "exporter/cli/signals.h"

namespace hca {
namespace {

// A terminal, `timeout` and Slurm signal a whole group of processes. Passing such a signal on
// would deliver it twice, and mpirun takes a second Ctrl-C as an order to abort. The kernel does
// not say whom a signal was addressed to, so an idle process in the group is asked if it got it.
class Bystander {
 public:
  Bystander() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    ours_ = Fd(ends[0]);
    const Fd theirs(ends[1]);
    pid_ = fork();
    if (pid_ != 0) return;
    ours_ = Fd();
    prctl(PR_SET_NAME, "hca-bystander");  // so that `killall hca-exporter` passes it by
    for (unsigned char signal = 0; read(theirs.get(), &signal, 1) == 1;) {
      const sigset_t asked = signal_set({signal});
      constexpr timespec kPatience{0, 50'000'000};
      const bool got_it = sigtimedwait(&asked, nullptr, &kPatience) > 0;
      send(theirs.get(), &got_it, 1, MSG_NOSIGNAL);
    }
    _exit(0);
  }
  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;
  ~Bystander() {
    if (pid_ <= 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  bool got(int signal) {
    const auto asked = static_cast<unsigned char>(signal);
    bool got_it = false;
    return send(ours_.get(), &asked, 1, MSG_NOSIGNAL) == 1 && read(ours_.get(), &got_it, 1) == 1 &&
           got_it;
  }

 private:
  Fd ours_;
  pid_t pid_ = -1;
};

// Blocks every signal in this process, but not in the child.
Result<pid_t> start(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  auto [exec_error_in, exec_error_out] = make_pipe();
  if (!exec_error_in) return system_failure(errno);

  const sigset_t inherited_mask = block_signals(all_signals());
  const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);  // ignoring it loses the status
  const pid_t child = fork_dependent();  // SIGKILL is the one signal that cannot be passed on
  if (child < 0) return system_failure(errno);
  int error = 0;
  if (child == 0) {
    std::signal(SIGCHLD, inherited_action);
    pthread_sigmask(SIG_SETMASK, &inherited_mask, nullptr);
    execvp(arguments.front(), arguments.data());
    error = errno;
    _exit(write(exec_error_out.get(), &error, sizeof error) < 0 ? 127 : 0);
  }
  exec_error_out = Fd();
  if (read(exec_error_in.get(), &error, sizeof error) <= 0) return child;
  waitpid(child, nullptr, 0);
  return system_failure(error);
}

// Otherwise the other end of a pipe would not notice when the command closes it.
void let_go_of_input_and_output() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO}) {
    const bool inherited = fcntl(fd, F_GETFD) == 0;  // our own descriptors have FD_CLOEXEC
    if (inherited) close(fd);
  }
}

}  // namespace

Pipe make_pipe() {
  std::array<int, 2> ends{};
  return pipe2(ends.data(), O_CLOEXEC) == 0 ? Pipe{Fd(ends[0]), Fd(ends[1])} : Pipe();
}

pid_t fork_dependent() {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) raise(SIGKILL);
  return 0;
}

Result<int> run_child(const std::vector<std::string>& command) {
  const auto child = start(command);
  if (!child) return failure(child.error());
  let_go_of_input_and_output();
  Bystander bystander;
  const sigset_t all = all_signals();
  int stop_request = 0;
  bool child_is_stopped = false;
  for (;;) {
    siginfo_t from{};
    const int signal = sigwaitinfo(&all, &from);
    if (signal > 0 && (signal != SIGCHLD || from.si_code <= 0)) {
      const bool child_got_it = bystander.got(signal) && getpgid(*child) == getpgrp();
      if (!child_got_it) kill(*child, signal);
    }
    if (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU) stop_request = signal;
    if (signal == SIGCONT) stop_request = 0;
    for (int status = 0; waitpid(*child, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0;) {
      if (WIFEXITED(status) || WIFSIGNALED(status)) return status;
      child_is_stopped = WIFSTOPPED(status);
    }
    // After Ctrl-Z, the shell waits for this process to stop.
    if (stop_request != 0 && child_is_stopped) take_default_action(std::exchange(stop_request, 0));
  }
}

void end_like(int status) {
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  prctl(PR_SET_DUMPABLE, 0);  // a core file of ours could overwrite the command's
  take_default_action(WTERMSIG(status));
  _exit(128 + WTERMSIG(status));  // the first process of a container cannot be killed like that
}

}  // namespace hca
