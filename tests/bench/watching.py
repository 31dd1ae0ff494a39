"""What `top` and `measure` cost while they run."""

import os
import pty
import subprocess
import tempfile
import time
from pathlib import Path

from harness import run, usage
from harness.exporter import BINARY
from simulator import FuseHost

SETTLE_SECONDS = 2
SECONDS = 20
COMMANDS: dict[str, list[str]] = {"top": [], "measure": ["--output=/dev/null", "--", "cat"]}


def share_of_a_core(name: str, sysfs: Path) -> float:
    """At the default interval and on a terminal, with every process that it has started."""
    terminal, its_end = pty.openpty()
    os.set_blocking(terminal, False)
    command = [str(BINARY), name, f"--path.sysfs={sysfs}", *COMMANDS[name]]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdin=its_end, stdout=its_end, env=environment) as process:
        time.sleep(SETTLE_SECONDS)
        pids = [process.pid, *map(int, run("pgrep", "-P", str(process.pid)).stdout.split())]
        before = sum(map(usage.cpu_seconds, pids))
        for _ in range(SECONDS):
            if name == "top":
                assert os.read(terminal, 1 << 16)
            time.sleep(1.05)
        used = sum(map(usage.cpu_seconds, pids)) - before
        process.terminate()
    os.close(terminal)
    os.close(its_end)
    return used / (SECONDS * 1.05)


def firmware_commands_a_second(name: str, kind: str) -> float:
    """For one port, as the simulator models them."""
    with tempfile.TemporaryDirectory() as folder, FuseHost(Path(folder) / "sys") as host:
        host.add(kind)
        command = [str(BINARY), name, f"--path.sysfs={host.sysfs}", *COMMANDS[name]]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            time.sleep(SETTLE_SECONDS + 0.5)
            host.forget()
            time.sleep(10)
            commands = host.firmware_commands()
            process.terminate()
    return commands / 10
