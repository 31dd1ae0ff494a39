"""The exporter and the verbs programs, as they run in a guest."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from harness import Scrape
from harness.exporter import BINARY
from kernel.guest import Guest, Process

AS_NOBODY = "setpriv --reuid=nobody --regid=nogroup --clear-groups"
EVERY_SCRAPE_READS = (
    "--scrape.min-interval=0s --scrape.timeout=2m --collector.workloads.min-interval=0s"
)
URL = "http://127.0.0.1:9791"


def prepare(guest: Guest) -> None:
    """Installs the programs, and mounts a cgroup hierarchy of each version."""
    guest.install(BINARY, "hca-exporter")
    for name in ("hold-verbs", "dump-ethtool", "port-netdev"):
        tool = BINARY.with_name(name)
        assert tool.exists(), f"{tool} is missing: build the target test-tools"
        guest.install(tool, name)
    guest.run(
        """
        mkdir -p /run/cgroup/v1 /run/cgroup/v2
        mount -t cgroup -o freezer none /run/cgroup/v1
        mount -t cgroup2 none /run/cgroup/v2
        """
    )


@dataclass
class Daemon:
    process: Process

    def scrape(self) -> Scrape:
        text = self.process.guest.ask("get", f"{URL}/metrics")
        assert text, self.process.output()
        return Scrape(text)


@contextmanager
def exporter(guest: Guest, flags: str = "", wrapper: str = AS_NOBODY) -> Iterator[Daemon]:
    """The daemon, unprivileged unless `wrapper` says otherwise. It has to end cleanly."""
    command = f"hca-exporter --web.listen-address=127.0.0.1:9791 {EVERY_SCRAPE_READS} {flags}"
    with guest.running(f"exec {wrapper} {command}") as process:
        process.wait_for(lambda: guest.ask("get", f"{URL}/-/healthy"))
        yield Daemon(process)
        assert process.stop() == 0, process.output()


def holder(guest: Guest, arguments: str, cgroup: str = "") -> AbstractContextManager[Process]:
    """Runs hold-verbs, in a cgroup directory under /run/cgroup if one is given."""
    directory = f"/run/cgroup/{cgroup}"
    join = f"mkdir -p {directory}; echo $$ >{directory}/cgroup.procs; " if cgroup else ""
    return guest.running(f"{join}exec hold-verbs {arguments}", until="ready")
