"""The packaged service, in a guest whose PID 1 is systemd."""

import shlex
from pathlib import Path

from harness import Scrape, wait_until
from kernel.guest import REPLY_SECONDS, Guest

SETTINGS = "/etc/hca-exporter/hca-exporter.yml"
DROP_INS = "/etc/systemd/system/hca-exporter.service.d"
# Emulation on a busy machine can be slower than the limits that suit a real host.
PATIENCE = "TimeoutStartSec=5min\nTimeoutStopSec=2min\n"


class Service:
    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self.run = guest.run
        # Reading the host's package database would take dpkg minutes, so it gets one in which a
        # single package keeps /lib in place. Container images forbid packages to start services.
        self.run(
            """
            dpkg --status base-files >/run/status
            mount -t tmpfs tmpfs /var/lib/dpkg
            cd /var/lib/dpkg
            mkdir info updates
            mv /run/status .
            echo /lib >info/base-files.list
            rm -f /usr/sbin/policy-rc.d /etc/dpkg/dpkg.cfg.d/*
            """
        )

    def install(self, package: Path) -> None:
        self.run(f"dpkg --force-depends --install {shlex.quote(str(package))}")

    def write(self, path: str, text: str, mode: int = 0o644) -> None:
        self.run(f"printf %s {shlex.quote(text)} | install -D -m {mode:o} /dev/stdin {path}")

    def restart(self, settings: str = "") -> None:
        """With those lines added to the unit's [Service] section."""
        self.write(f"{DROP_INS}/test.conf", f"[Service]\n{PATIENCE}{settings}\n")
        self.run(
            """
            systemctl daemon-reload
            systemctl restart hca-exporter || { journalctl -n 30 -u hca-exporter; exit 1; }
            """
        )

    def show(self, name: str) -> str:
        return self.run(f"systemctl show --property={name} --value hca-exporter").strip()

    def wait_for(self, name: str, value: str) -> None:
        wait_until(lambda: self.show(name) == value, f"{name}={value}", REPLY_SECONDS)

    def curl(self, arguments: str) -> str:
        return self.run(f"curl --noproxy '*' --silent --show-error --fail-with-body {arguments}")

    def scrape(self, port: int = 9791) -> Scrape:
        return Scrape(self.curl(f"http://127.0.0.1:{port}/metrics"))

    def probe(self, script: str) -> list[str]:
        """The paths that a script prints when it runs as the service does, with a shell added."""
        self.write("/etc/hca-exporter/probe", f"{script}\nexit 0\n")
        self.run("rm -f /run/probe")
        self.restart(
            "BindReadOnlyPaths=/usr/bin\n"
            "ExecStartPre=/usr/bin/bash /etc/hca-exporter/probe\n"
            "StandardOutput=append:/run/probe\n"
            "StandardError=journal"
        )
        return self.run("grep ^/ /run/probe").split()
