"""A simulated host whose days can be made to pass, and the daemon that remembers them."""

import json
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.clock import FakeClock
from harness.exporter import Exporter, run_exporter
from harness.findings import DAY
from harness.scrape import Scrape
from harness.tools import is_listening, wait_until


class Remembering:
    """`start` is the start_exporter fixture. Without `monotonic`, the clock can be stepped."""

    def __init__(
        self, host: Any, folder: Path, start: Callable[..., Exporter], monotonic: bool = True
    ) -> None:
        self.host, self._start = host, start
        self.procfs, self.state = folder / "proc", folder / "state"
        self.file = self.state / "history/events.log"
        (self.procfs / "sys/kernel/random").mkdir(parents=True)
        self.clock = FakeClock(folder, monotonic)
        self.daemon: Exporter | None = None
        self._ahead = self._stepped = self._boots = 0
        self.name_host("node1")
        self._boot(90 * DAY)

    @property
    def now(self) -> float:
        """What the host's clock shows."""
        return time.time() + self._ahead + self._stepped

    @property
    def flags(self) -> list[str]:
        paths = {"sysfs": self.host.sysfs, "procfs": self.procfs, "state": self.state}
        return [f"--path.{name}={path}" for name, path in paths.items()]

    def name_host(self, name: str) -> None:
        (self.procfs / "sys/kernel/hostname").write_text(f"{name}\n")

    def start(self, *flags: str, **options: Any) -> Exporter:
        """Starts the daemon, and has it look once."""
        if not any(flag.startswith("--history.interval") for flag in flags):
            flags += ("--history.interval=0s",)
        self.daemon = self._start(self.host, *self.flags, *flags, env=self.clock.env, **options)
        self.look()
        return self.daemon

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        assert self.daemon
        self._write_uptime()
        process, port = self.daemon.process, self.daemon.port
        process.send_signal(how)
        # A moved clock spoils the timed waits in which the daemon would wake its own listener.
        wait_until(lambda: not is_listening(port) and process.poll() is not None, "the stop")
        assert process.returncode == (0 if how == signal.SIGTERM else -how), self.daemon.log
        self.daemon = None

    def look(self) -> Scrape:
        assert self.daemon
        self._write_uptime()
        scrape = self.daemon.scrape()
        self.daemon.finish_writing()
        return scrape

    def wait(self, seconds: int) -> None:
        """Lets time pass. A daemon that runs looks at the end of it."""
        self._ahead += seconds
        self.clock.set(self._ahead + self._stepped)
        self._write_uptime()
        if self.daemon:
            self.look()

    def step_clock(self, seconds: int) -> None:
        self._stepped += seconds
        self.clock.set(self._ahead + self._stepped)

    def reboot(self, uptime: int = 20) -> None:
        """Ends the daemon, and zeroes the error counters. The host has then been up that long."""
        if self.daemon:
            self.stop()
        self.wait(120 + uptime)
        self._boot(uptime)
        for adapter in self.host.adapters:
            clear_errors(adapter)

    def run(self, *arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
        self._write_uptime()
        command, *rest = arguments
        flags = [*self.flags, "--scrape.timeout=30s"]
        return run_exporter(command, *flags, *rest, env=self.clock.env, **options)

    def report(self, command: str, *flags: str) -> Any:
        result = self.run(command, "--format=json", *flags)
        assert result.stderr == ""
        return json.loads(result.stdout)

    def found(self, *flags: str) -> list[str]:
        """Each of `check`'s findings as `critical lanes_lost mlx5_2/1`."""
        return [
            "{severity} {check} {device}/{port}".format(**finding).rstrip("/ ")
            for finding in self.report("check", *flags)["findings"]
        ]

    def events(self, *flags: str) -> list[str]:
        """Each event as `link_downed mlx5_0/1 3`."""
        return [
            " ".join(filter(None, (one["event"], f"{one['device']}/{one['port']}".strip("/"))))
            + (f" {one['count']}" if one["count"] != 1 else "")
            for one in self.report("events", *flags)["events"]
        ]

    def _boot(self, uptime: int) -> None:
        self._boots += 1
        self._booted = time.time() + self._ahead - uptime
        boot_id = f"00000000-0000-4000-8000-{self._boots:012}\n"
        (self.procfs / "sys/kernel/random/boot_id").write_text(boot_id)
        self._write_uptime()

    def _write_uptime(self) -> None:
        uptime = time.time() + self._ahead - self._booted
        (self.procfs / "uptime").write_text(f"{uptime:.2f} 0.00\n")


ERROR_FILES = {
    "symbol_errors": "counters/symbol_error",
    "link_downed": "counters/link_downed",
    "receive_errors": "counters/port_rcv_errors",
    "transmit_discards": "counters/port_xmit_discards",
    "link_error_recoveries": "counters/link_error_recovery",
    "ack_timeouts": "hw_counters/local_ack_timeout_err",
}


def count(adapter: Any, name: str, more: int) -> None:
    """Adds to a counter of an mlx5 adapter's port. The driver's own have 32 bits, and wrap."""
    path = f"ports/1/{ERROR_FILES[name]}"
    adapter.set(path, (int(adapter.host.get(adapter.path(path))) + more) % 2**32)


def clear_errors(adapter: Any) -> None:
    for file in ERROR_FILES.values():
        adapter.set(f"ports/1/{file}", 0)
