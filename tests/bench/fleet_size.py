"""Prints the table of docs/fleets.md: what one scrape of a typical simulated host holds.

Run it as: PYTHONPATH=tests python3 tests/bench/fleet_size.py
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import Exporter
from simulator import PlainHost
from simulator.adapter import Adapter
from simulator.debugfs import Hfi1Debug, Mlx5Debug

# The kind of adapter, how many, and what adds its debug files.
HOSTS: list[tuple[str, int, Callable[[Adapter], object] | None]] = [
    ("mlx5", 1, Mlx5Debug),
    ("mlx5", 8, Mlx5Debug),
    ("mlx5-roce", 8, Mlx5Debug),
    ("hfi1", 1, Hfi1Debug),
    ("efa", 4, None),
]
LEAN = "--metric.profile=minimal"


def measure(host: PlainHost, *flags: str) -> tuple[int, int, int]:
    """Series, bytes, and bytes with gzip."""
    log = host.sysfs.parent / "log"
    with Exporter([f"--path.sysfs={host.sysfs}", *flags], log) as exporter:
        scrape = exporter.scrape()
        compressed = exporter.get("/metrics", {"Accept-Encoding": "gzip"}).body
        return len(scrape.samples), len(scrape.text.encode()), len(compressed)


def main() -> None:
    print("| Adapters | Series | Bytes | With gzip | Series in the minimal profile |")
    print("|---|--:|--:|--:|--:|")
    for kind, count, add_debug_files in HOSTS:
        with tempfile.TemporaryDirectory() as folder, PlainHost(Path(folder, "sys")) as host:
            for _ in range(count):
                adapter = host.add(kind)
                if add_debug_files:
                    add_debug_files(adapter)
            figures = (*measure(host), measure(host, LEAN)[0])
        print(f"| {count} × `{kind}` |", *(f"{figure:,} |" for figure in figures))


if __name__ == "__main__":
    main()
