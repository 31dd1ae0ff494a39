"""A running QEMU guest that tests drive one command at a time, so that they can share a boot."""

import json
import os
import shlex
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from harness import PROJECT, wait_until
from harness.exporter import reject_sanitizer_report

KERNELS = ("6.1", "6.12")
# Generous: the first boot downloads a kernel, and emulation on a busy machine is slow.
BOOT_SECONDS = 900
REPLY_SECONDS = 300
LIFE_SECONDS = 3600


class Guest:
    """Boots with rxe0 on dummy0, as vm-run describes. Commands run as root, under bash -e."""

    def __init__(self, kernel: str, systemd: bool = False) -> None:
        self.kernel = kernel
        self._started = 0
        self._console = tempfile.TemporaryFile("w+", errors="replace")
        self._socket, theirs = socket.socketpair()
        self._replies = self._socket.makefile("r")
        with theirs:
            self._vm = subprocess.Popen(
                [
                    PROJECT / "tests/kernel/vm-run",
                    kernel,
                    "exec /usr/bin/python3 -IS tests/kernel/agent.py",
                ],
                cwd=PROJECT,
                env=os.environ
                | {
                    "VM_CHANNEL": str(theirs.fileno()),
                    # With two, a busy host stalls one while the other's timers run out.
                    "VM_CPUS": "1",
                    "VM_SYSTEMD": str(int(systemd)),
                    "VM_TIMEOUT": str(LIFE_SECONDS),
                },
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self._console,
                stderr=self._console,
                start_new_session=True,
            )
        self._socket.settimeout(BOOT_SECONDS)
        self._reply("boot")
        self._socket.settimeout(REPLY_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._vm.poll() is None:
            os.killpg(self._vm.pid, signal.SIGTERM)
        self._vm.wait()
        self._replies.close()
        self._socket.close()

    def ask(self, *request: object) -> Any:
        """Calls one of the functions in agent.py."""
        self._socket.sendall(json.dumps(request).encode() + b"\n")
        return self._reply(request)

    def _reply(self, request: object) -> Any:
        with suppress(OSError):
            if line := self._replies.readline():
                return json.loads(line)
        # If it has died, vm-run is about to say why.
        with suppress(subprocess.TimeoutExpired):
            self._vm.wait(10)
        self.close()
        self._console.seek(0)
        raise RuntimeError(f"the guest did not answer {request}:\n{self._console.read()}")

    def attempt(self, command: str) -> tuple[int, str, str]:
        """The exit status, output and errors of a command that may fail."""
        status, output, errors = self.ask("run", command)
        reject_sanitizer_report(errors)
        return status, output, errors

    def run(self, command: str) -> str:
        """The output of a command that has to succeed."""
        status, output, errors = self.attempt(command)
        assert status == 0, f"{command}: exit status {status}\n{output}{errors}"
        return output

    def read(self, path: str) -> str:
        return str(self.ask("read", path))

    def write(self, path: str, value: object) -> None:
        """One write, without the cost of starting a shell."""
        error = self.ask("write", path, str(value))
        assert error is None, f"{path}: {error}"

    def kernel_log(self) -> list[str]:
        """The kernel's messages since the last call."""
        # The RDMA core says this whenever anyone asks about rxe0's port, as dummy0 has no speed.
        return [line for line in self.ask("kernel_log") if "dummy0 speed is unknown" not in line]

    def install(self, program: Path, name: str) -> None:
        """Puts a program on the guest's PATH, where every user can run it."""
        self.run(f"install -m 755 {shlex.quote(str(program))} /usr/local/bin/{name}")

    @contextmanager
    def running(self, command: str, until: str = "") -> Iterator["Process"]:
        """Starts a command, waits for it to print `until`, and stops it afterwards."""
        self._started += 1
        log = f"/run/process-{self._started}.log"
        process = Process(self, self.ask("start", command, log), log)
        try:
            process.wait_for(lambda: until in process.output())
            yield process
        finally:
            process.stop()


@dataclass
class Process:
    guest: Guest
    pid: int
    log: str

    def output(self) -> str:
        return self.guest.read(self.log)

    def status(self) -> int | None:
        status: int | None = self.guest.ask("status", self.pid)
        return status

    def wait_for(self, condition: Callable[[], object]) -> None:
        """Fails at once if the process ends first."""
        wait_until(lambda: condition() or self.status() is not None, timeout=REPLY_SECONDS)
        assert self.status() is None, f"it ended with {self.status()}:\n{self.output()}"

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        return int(self.guest.ask("stop", self.pid, how))
