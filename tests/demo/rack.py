"""A simulated rack: a daemon for each host, on a loopback address of its own, and staged faults."""

import contextlib
import shlex
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from harness import fetch, run_exporter
from harness.exporter import BINARY
from harness.remembering import count
from simulator import PlainHost

Start = Callable[[list[str]], contextlib.AbstractContextManager[subprocess.Popen[bytes]]]

JOB = "gpu[01-08]"
HOSTS = f"{JOB},store[1-2],login1"
STORY = """\
  gpu02 has old firmware on every card, and gpu05 has every link at half speed.
  mlx5_2 of gpu03 lost its link and came back with one lane. The other GPU hosts timed out on it.
  gpu08 does not answer."""

_GPU_HOSTS = [f"gpu{number:02}" for number in range(1, 9)]
_SILENT = "gpu08"
# The number of cards, their board and their rate.
_GPU = (4, "synthetic-ndr", "400 Gb/sec (4X NDR)")
_HARDWARE = dict.fromkeys(_GPU_HOSTS, _GPU) | {
    "gpu05": (4, "synthetic-ndr", "200 Gb/sec (4X HDR)"),
    "store1": (2, "synthetic-hdr", "200 Gb/sec (4X HDR)"),
    "store2": (2, "synthetic-hdr", "200 Gb/sec (4X HDR)"),
    "login1": (1, "synthetic-edr", "100 Gb/sec (4X EDR)"),
}
_ADDRESSES = {name: f"127.97.91.{number}" for number, name in enumerate(_HARDWARE, 1)}


class Rack:
    """It stops at the first daemon that fails to start. `running` ends them all."""

    def __init__(self, folder: Path, port: int, start: Start, running: contextlib.ExitStack):
        self._port = port
        self._suffix = "" if port == 9791 else f":{port}"
        self._hosts: dict[str, PlainHost] = {}
        self.daemons: list[subprocess.Popen[bytes]] = []
        names = folder / "hosts"
        names.write_text("".join(f"{address} {name}\n" for name, address in _ADDRESSES.items()))
        self.flag = f"--remote.hosts-file={names}"
        for name in _HARDWARE:
            if name != _SILENT:
                self._hosts[name] = running.enter_context(PlainHost(folder / name / "sys"))
                self.daemons.append(running.enter_context(start(self._build(name))))
                if self.daemons[-1].returncode is not None:
                    break

    def stage_faults(self) -> None:
        # The timeline then shows the faults as later than the start of every history.
        self._look()
        time.sleep(2)
        self._look()
        culprit = self._hosts["gpu03"].adapters[2]
        count(culprit, "symbol_errors", 4100)
        culprit.port().set_link("down")
        self._look()
        culprit.set("ports/1/rate", "100 Gb/sec (1X NDR)")
        culprit.port().set_link("active")
        for number, name in enumerate(_GPU_HOSTS):
            if name not in ("gpu03", _SILENT):
                count(self._hosts[name].adapters[2], "ack_timeouts", 310 + 17 * number)
                given_up = "ports/1/hw_counters/req_transport_retries_exceeded"
                self._hosts[name].adapters[2].set(given_up, 4)
        self._look()

    def commands(self) -> list[list[str]]:
        job, hosts = JOB + self._suffix, HOSTS + self._suffix
        return [["check", hosts], ["events", "--since=10m", job], ["check", "--unfit", hosts]]

    def examples(self) -> str:
        """Each command, and what it prints."""
        return "\n".join(
            f"$ hca-exporter {shlex.join(words)}\n{run_exporter(*words, self.flag).stdout}"
            for words in self.commands()
        )

    def introduction(self) -> str:
        commands = "".join(
            f"  {BINARY} {shlex.join(words)} {self.flag}\n" for words in self.commands()
        )
        return (
            f"\nServing a simulated rack. Every value is synthetic. Ctrl-C stops it.\n{STORY}\n\n"
            f"{self.examples()}\nTo run these in another terminal:\n{commands}"
        )

    def _look(self) -> None:
        for name in self._hosts:
            fetch(f"http://{_ADDRESSES[name]}:{self._port}/api/v1/host")

    def _build(self, name: str) -> list[str]:
        """Plugs in its cards, and returns its daemon's flags."""
        host, (cards, board, rate) = self._hosts[name], _HARDWARE[name]
        for _ in range(cards):
            adapter = host.add("mlx5", rate=rate)
            adapter.set("board_id", board)
            adapter.set("fw_ver", "28.39.1002" if name == "gpu02" else "28.43.2026")
        procfs = host.sysfs.with_name("proc")
        (procfs / "sys/kernel").mkdir(parents=True)
        (procfs / "sys/kernel/hostname").write_text(f"{name}\n")
        (procfs / "uptime").write_text("864000.00 0.00\n")
        return [
            "--config.file=",
            f"--web.listen-address={_ADDRESSES[name]}:{self._port}",
            f"--path.sysfs={host.sysfs}",
            f"--path.procfs={procfs}",
            f"--path.state={host.sysfs.with_name('state')}",
            "--scrape.min-interval=0s",
            "--log.level=error",
        ]
