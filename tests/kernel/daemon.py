"""The exporter and the verbs programs, as they run in a guest."""

import json
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from harness import Scrape
from harness.admin import FAULT, TOKEN
from harness.exporter import BINARY
from kernel.guest import Guest, Process

AS_NOBODY = "setpriv --reuid=nobody --regid=nogroup --clear-groups"
MAY_READ_DEBUGFS = f"{AS_NOBODY} --inh-caps=+dac_read_search --ambient-caps=+dac_read_search"
EVERY_SCRAPE_READS = (
    "--scrape.min-interval=0s --scrape.timeout=2m --collector.workloads.min-interval=0s "
    "--scrape.shortest-rate=1h"
)
URL = "http://127.0.0.1:9791"
STATE = "/run/state"


def prepare(guest: Guest) -> None:
    """Installs the programs, and mounts a cgroup hierarchy of each version."""
    guest.install(BINARY, "hca-exporter")
    for name in ("hold-verbs", "dump-ethtool", "port-netdev"):
        tool = BINARY.with_name(name)
        assert tool.exists(), f"{tool} is missing: build the target test-tools"
        guest.install(tool, name)
    guest.run(
        f"""
        (umask 077; echo {TOKEN} >/run/token)
        mkdir -p /run/cgroup/v1 /run/cgroup/v2
        mount -t cgroup -o freezer none /run/cgroup/v1
        mount -t cgroup2 none /run/cgroup/v2
        """
    )


@dataclass
class Daemon:
    process: Process
    ended: bool = False

    def scrape(self, query: str = "") -> Scrape:
        text = self.process.guest.ask("get", f"{URL}/metrics?{query}")
        assert text, self.process.output()
        return Scrape(text)

    def admin(self, method: str, route: str, status: int = 200, **fields: object) -> Any:
        """The reply to a request to /admin/<route>, which has to have that status."""
        headers = {"Authorization": f"Bearer {TOKEN}"}
        body = json.dumps(fields) if fields else None
        reply = self.process.guest.ask("request", 9792, method, f"/admin/{route}", body, headers)
        assert reply[0] == status, reply
        return json.loads(reply[1])

    def arm(self, status: int = 200, **fields: object) -> Any:
        """Drops every RC_SEND_ONLY on hfi1_0, unless the fields say otherwise."""
        return self.admin("POST", "fault", status, **(FAULT | {"probability": 100} | fields))

    def disarm(self, status: int = 200, device: str = "hfi1_0") -> Any:
        return self.admin("POST", "fault", status, device=device, enable=False)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.ended = True
        return self.process.stop(how)


@contextmanager
def exporter(guest: Guest, flags: str = "", wrapper: str = AS_NOBODY) -> Iterator[Daemon]:
    """The daemon, unprivileged unless `wrapper` says otherwise. It has to end cleanly."""
    command = f"hca-exporter --web.listen-address=127.0.0.1:9791 {EVERY_SCRAPE_READS} {flags}"
    fresh_state = "export STATE_DIRECTORY=$(mktemp -d); chmod 777 $STATE_DIRECTORY"
    with guest.running(f"{fresh_state}; exec {wrapper} {command}") as process:
        process.wait_for(lambda: guest.ask("get", f"{URL}/-/healthy"))
        daemon = Daemon(process)
        yield daemon
        assert daemon.ended or daemon.stop() == 0, process.output()


def admin_exporter(guest: Guest, flags: str = "") -> AbstractContextManager[Daemon]:
    """The daemon as root, with faults and resets allowed."""
    admin = f"--admin.token-file=/run/token --admin.allow=fault,reset --path.state={STATE}"
    return exporter(guest, f"{admin} {flags}", wrapper="")


def holder(guest: Guest, arguments: str, cgroup: str = "") -> AbstractContextManager[Process]:
    """Runs hold-verbs, in a cgroup directory under /run/cgroup if one is given."""
    directory = f"/run/cgroup/{cgroup}"
    join = f"mkdir -p {directory}; echo $$ >{directory}/cgroup.procs; " if cgroup else ""
    return guest.running(f"{join}exec hold-verbs {arguments}", until="ready")
