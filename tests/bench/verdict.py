"""How long `check` takes from start to exit."""

import statistics
import tempfile
import time
from pathlib import Path

from bench import contenders
from harness import run
from harness.exporter import BINARY
from simulator import PlainHost
from simulator.debugfs import Mlx5Debug

ADAPTERS = 8
RUNS = 50
# The store keeps 5,000 events, and appends 512 KiB more before it thins them.
MOST_EVENTS = 5000 + 512 * 1024 // 64
DAY = 86400


def seconds_for_check(sysfs: Path, state: Path) -> float:
    start = time.perf_counter()
    result = run(BINARY, "check", f"--path.sysfs={sysfs}", f"--path.state={state}")
    seconds = time.perf_counter() - start
    assert result.stdout.startswith(f"OK: {ADAPTERS} ports active\n"), result
    return seconds


def fill_history(sysfs: Path, state: Path) -> None:
    """Has the daemon begin a history, and adds errors from between two and six days ago."""
    with contenders.ours(sysfs, state=state):
        pass
    first = time.time() - 6 * DAY
    with (state / "history/events.log").open("a") as store:
        for number in range(MOST_EVENTS):
            after, adapter = first + number * 4 * DAY / MOST_EVENTS, number % ADAPTERS
            store.write(
                f"symbol_errors\t{after:.3f}\t{after + 15:.3f}\tmlx5_{adapter}\t1\t1"
                f"\t{adapter + 1}\t\t\t{number}\n"
            )
    events = run(BINARY, "events", "--since=7d", f"--path.state={state}").stdout
    assert events.count("\n") >= MOST_EVENTS - ADAPTERS, events[:1000]


def check() -> None:
    print(f"| `check` on {ADAPTERS} healthy mlx5 adapters | median, ms | slowest of {RUNS}, ms |")
    print("|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, PlainHost(Path(folder, "sys")) as host:
        adapters = [host.add("mlx5") for _ in range(ADAPTERS)]
        state = Path(folder, "state")

        def row(name: str) -> None:
            times = [seconds_for_check(host.sysfs, state) * 1e3 for _ in range(RUNS)]
            print(f"| {name} | {statistics.median(times):.1f} | {max(times):.1f} |")

        row("without history")
        fill_history(host.sysfs, state)
        row(f"with {MOST_EVENTS:,} events")
        for adapter in adapters:
            Mlx5Debug(adapter)
        row("and with debugfs")
    print()
