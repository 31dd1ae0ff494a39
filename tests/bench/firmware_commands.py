"""What a port's files cost its firmware in a minute, with every default collector on."""

import tempfile
from pathlib import Path

from harness import Exporter
from harness.clock import FakeClock
from simulator import FuseHost
from simulator.debugfs import Mlx5Debug

SCRAPE_SECONDS = 15
MINUTES = 10


def commands_a_minute(kind: str) -> float:
    with tempfile.TemporaryDirectory() as name, FuseHost(Path(name) / "sys") as host:
        folder = Path(name)
        Mlx5Debug(host.add(kind))
        clock = FakeClock(folder, monotonic=True)
        with Exporter([f"--path.sysfs={host.sysfs}"], folder / "log", env=clock.env) as exporter:
            exporter.scrape()
            host.forget()
            for seconds in range(SCRAPE_SECONDS, 60 * MINUTES + 1, SCRAPE_SECONDS):
                clock.set(seconds)
                exporter.scrape()
            clock.set(0)
        return host.firmware_commands() / MINUTES
