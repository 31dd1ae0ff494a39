"""The measured command cannot tell that `measure` is there, and neither can its caller."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import run, wait_until
from harness.exporter import BINARY

# It prints each signal that it is sent, and ends at SIGUSR2.
LISTENER = """
import os, signal
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
for number in wanted:
    signal.signal(number, lambda *_: None)
reading, writing = os.pipe2(0)
os.set_blocking(writing, False)
signal.set_wakeup_fd(writing)
print(os.getpid(), flush=True)
while (number := os.read(reading, 1)[0]) != signal.SIGUSR2:
    print(number, flush=True)
"""


@pytest.fixture
def measure(host):
    host.add("mlx5")
    return [BINARY, "measure", f"--path.sysfs={host.sysfs}"]


@pytest.fixture
def listener(measure):
    command = [*measure, "--", sys.executable, "-c", LISTENER]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, process_group=0, **pipes) as process:
        process.child = int(process.stdout.readline())
        wait_until(lambda: len(children_of(process.pid)) == 3)
        yield process
        process.kill()


def children_of(pid):
    return [int(word) for word in run("pgrep", "-P", str(pid)).stdout.split()]


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def test_input_output_arguments_and_status_pass_through(measure, tmp_path):
    script = 'cat; printf "[%s]" "$@"; echo oops >&2; exit 42'
    words = ["--help", "--output=", "", "--", "a b"]
    flags = [f"--output={tmp_path}/report", "--format=json"]
    for dashes in (["--"], []):
        result = run(*measure, *flags, *dashes, "sh", "-c", script, "sh", *words, input="in\n")
        assert result.stdout == "in\n[--help][--output=][][--][a b]"
        assert (result.returncode, result.stderr) == (42, "oops\n")
        assert json.loads((tmp_path / "report").read_text())["seconds"] > 0


@pytest.mark.parametrize("setup", ["", "--ignore-signal=HUP,CHLD,PIPE --block-signal=TERM"])
@pytest.mark.parametrize(
    "probe",
    [
        "grep -E ^(Sig(Blk|Ign)|Umask) /proc/self/status",
        "cat /proc/self/limits /proc/self/environ",
        "ls /proc/self/fd",
    ],
)
def test_the_command_inherits_nothing_of_ours(measure, setup, probe):
    launcher = ["prlimit", "--nofile=500:", "env", *setup.split()]
    bare = run(*launcher, *probe.split())
    measured = run(*launcher, *measure, "--output=/dev/null", "--", *probe.split())
    assert bare.stdout and (measured.returncode, measured.stdout) == (0, bare.stdout)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGINT])
def test_it_dies_of_the_signal_that_the_command_died_of(measure, number):
    result = run("env", "--default-signal", *measure, "--", "sh", "-c", f"kill -{number:d} $$")
    assert result.returncode == -number and "mlx5_0/1" in result.stderr


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["--", "no-such-program"], 127, "no-such-program: No such file"),
        (["--", "/etc/passwd"], 126, "Permission denied"),
        (["--"], 2, "usage: hca-exporter measure [FLAG]... -- COMMAND"),
        (["--interval=50ms", "--", "echo"], 2, "at least 100ms"),
        (["--output=/nonexistent/x", "--", "echo"], 2, "/nonexistent/x: No such file"),
        (["--output=/dev/full", "--", "true"], 0, "no report: No space left"),
    ],
)
def test_what_cannot_be_done_is_said(measure, arguments, status, words):
    result = run(*measure, *arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr and "PORT" not in result.stderr


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_command_exactly_once(listener, send):
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
        send(listener.pid, number)
        assert int(listener.stdout.readline()) == number
    listener.send_signal(signal.SIGUSR2)
    assert listener.stdout.read() == ""
    assert listener.wait() == 0 and "mlx5_0/1" in listener.stderr.read()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_z_stops_both_and_fg_resumes_both(listener, send):
    send(listener.pid, signal.SIGTSTP)
    wait_until(lambda: state_of(listener.pid) == state_of(listener.child) == "T")
    send(listener.pid, signal.SIGCONT)
    listener.send_signal(signal.SIGUSR2)
    assert listener.wait(timeout=30) == 0


def test_killing_it_leaves_nothing_behind(listener):
    children = children_of(listener.pid)
    listener.kill()
    wait_until(lambda: {state_of(child) for child in children} == {"Z"})


def test_the_command_outlives_a_reader_that_dies(listener):
    (reader,) = run("pgrep", "-P", str(listener.pid), "-x", "hca-measure").stdout.split()
    os.kill(int(reader), signal.SIGKILL)
    listener.send_signal(signal.SIGUSR2)
    assert listener.wait(timeout=30) == 0 and "no report" in listener.stderr.read()


def test_a_pipe_ends_when_the_command_closes_it(measure):
    command = [*measure, "--output=/dev/null", "--", "sh", "-c", "exec >&-; read line"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.read() == b""
        process.communicate(b"\n")
    assert process.returncode == 0
