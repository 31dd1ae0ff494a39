"""`probe --bandwidth` beside ib_write_bw, on one pair of soft-RoCE ports in QEMU."""

import statistics
import time

from harness import require_tool
from harness.exporter import BINARY
from kernel.guest import Guest
from kernel.switch import Switch, switch_with

ROUNDS = 3
# As the probe writes: 64 KiB at a time on two connections, by the link-local GID.
PERFTEST = "ib_write_bw -x 0 -s 65536 -q 2 -t 64 -D 4 -f 1 -F --report_gbits --output=bandwidth"


def perftest_megabits(guest: Guest) -> float:
    with guest.running(f"exec {PERFTEST} -d rxe2") as server:
        server.wait_for(lambda: ":18515" in guest.run("ss -ltn"))
        return float(guest.run(f"{PERFTEST} -d rxe1 127.0.0.1").split()[-1]) * 1e3


def seconds_for(switch: Switch, paths: int) -> float:
    start = time.perf_counter()
    report = switch.probe()
    assert report.found == [] and len(report.paths(4096)) == paths, report.document
    return time.perf_counter() - start


def eight_ports(switch: Switch) -> tuple[float, float]:
    """How long a probe takes where all ports are joined, and where none are."""
    switch.plug(range(3, 9))
    joined = seconds_for(switch, 56)
    switch.guest.run("ip -n switch link delete bridge; ip neigh flush all")
    return joined, seconds_for(switch, 0)


def compare() -> None:
    require_tool("ib_write_bw")
    ours, theirs = [], []
    with Guest("6.12") as guest, switch_with(guest, 2) as switch:
        guest.install(BINARY, "hca-exporter")
        for _ in range(ROUNDS):
            first = switch.probe("--bandwidth").document["bandwidth"][0]
            ours.append(first["bytes_per_second"] * 8 / 1e6)
            theirs.append(perftest_megabits(guest))
        joined, isolated = eight_ports(switch)
    print(f"8 emulated ports take {joined:.1f} s if joined, and {isolated:.1f} s if isolated.\n")
    probe, perftest = statistics.median(ours), statistics.median(theirs)
    print("| Soft-RoCE, emulated | `probe --bandwidth` | `ib_write_bw` | ratio, at least 0.9 |")
    print("|---|--:|--:|--:|")
    print(f"| Mb/s, median of {ROUNDS} | {probe:.0f} | {perftest:.0f} | {probe / perftest:.2f} |\n")
