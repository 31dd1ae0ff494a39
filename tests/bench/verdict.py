"""How long `check` takes from start to exit."""

import statistics
import tempfile
import time
from pathlib import Path

from harness import run
from harness.exporter import BINARY
from simulator import PlainHost
from simulator.debugfs import Mlx5Debug

ADAPTERS = 8
RUNS = 50


def seconds_for_check(sysfs: Path) -> float:
    start = time.perf_counter()
    result = run(BINARY, "check", f"--path.sysfs={sysfs}")
    seconds = time.perf_counter() - start
    assert result.stdout == f"OK: {ADAPTERS} ports active\n", result
    return seconds


def check() -> None:
    print(f"| `check` on {ADAPTERS} healthy mlx5 adapters | median, ms | slowest of {RUNS}, ms |")
    print("|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, PlainHost(Path(folder, "sys")) as host:
        adapters = [host.add("mlx5") for _ in range(ADAPTERS)]
        for name in ("without debugfs", "with debugfs"):
            times = [seconds_for_check(host.sysfs) * 1e3 for _ in range(RUNS)]
            print(f"| {name} | {statistics.median(times):.1f} | {max(times):.1f} |")
            if name == "without debugfs":
                for adapter in adapters:
                    Mlx5Debug(adapter)
    print()
