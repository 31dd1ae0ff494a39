"""Prints the tables of docs/performance.md. Arguments choose some of them."""

import contextlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from bench import contenders, firmware_commands, many_hosts, probe_rate, verdict, watching
from harness import usage
from harness.server import Server
from simulator import FuseHost, PlainHost
from simulator.debugfs import Mlx5Debug

ROUNDS = 9
IDLE_SECONDS = 10
ACTIVE_COMMANDS = 40
# Beyond this, the files no longer fit in scrape.max-open-files, and the floor reopens them too.
MOST_PORTS_HELD_OPEN = 140


@dataclass(frozen=True)
class Cost:
    cpu: float
    megabytes: float
    series: int
    threads: int


@contextlib.contextmanager
def plain_host(adapters: int) -> Iterator[PlainHost]:
    # In memory, as sysfs is.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        with PlainHost(Path(folder) / "sys") as host:
            for number in range(adapters):
                host.add("mlx5", f"mlx5_{number}")
            yield host


def in_turns(*measures: Callable[[], float]) -> list[float]:
    """Each one's median. Taking turns spreads the machine's moods over all of them."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [statistics.median(results) for results in zip(*rounds)]


def table(head: Sequence[str], *rows: Sequence[str]) -> None:
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def cost_of(server: Server, cpu: float) -> Cost:
    megabytes, series = contenders.peak_megabytes(server), contenders.series(server)
    return Cost(cpu, megabytes, series, contenders.most_threads(server))


def measure_cost(ports: int) -> tuple[Cost, Cost, float]:
    scrapes = max(2, 1600 // ports)
    with plain_host(ports) as host, contenders.node_exporter(host.sysfs) as theirs:
        with contenders.ours(host.sysfs) as ours:
            files = contenders.files_read(ours, host.sysfs)
            how = "held" if ports <= MOST_PORTS_HELD_OPEN else "reopen"
            our_cpu, their_cpu, floor = in_turns(
                lambda: contenders.cpu_a_scrape(ours, scrapes),
                lambda: contenders.cpu_a_scrape(theirs, scrapes),
                lambda: contenders.floor(files, how, scrapes),
            )
            return cost_of(ours, our_cpu), cost_of(theirs, their_cpu), floor


def cost(sizes: Sequence[int] = (8, 128, 1280)) -> None:
    results = [measure_cost(ports) for ports in sizes]

    def row(title: str, cell: Callable[[Cost, Cost, float], str]) -> list[str]:
        return [title, *(cell(*result) for result in results)]

    table(
        ["", *(f"{ports:,} ports" for ports in sizes)],
        row("Series: ours, node_exporter's", lambda a, b, _: f"{a.series:,}, {b.series:,}"),
        row("CPU a scrape, ms: ours", lambda a, b, _: f"{a.cpu * 1e3:.2f}"),
        row("node_exporter's", lambda a, b, _: f"{b.cpu * 1e3:.2f}"),
        row("the floor", lambda a, b, floor: f"{floor * 1e3:.2f}"),
        row("ours to node_exporter's", lambda a, b, _: f"{a.cpu / b.cpu:.2f}"),
        row("ours to the floor", lambda a, b, floor: f"{a.cpu / floor:.1f}"),
        row("Peak resident MiB: ours", lambda a, b, _: f"{a.megabytes:.1f}"),
        row("node_exporter's", lambda a, b, _: f"{b.megabytes:.1f}"),
        row("ours to node_exporter's", lambda a, b, _: f"{a.megabytes / b.megabytes:.2f}"),
        row("Our threads", lambda a, b, _: f"{a.threads}"),
    )
    small, large = results[-2][0], results[-1][0]
    print(
        f"From {sizes[-2]:,} ports to {sizes[-1]:,}, CPU grows {large.cpu / small.cpu:.1f} times "
        f"and memory {large.megabytes / small.megabytes:.1f} times.\n"
    )


def growth(sizes: Sequence[int] = (128, 1280)) -> None:
    """With no file kept open at either size, which leaves only the exporter's own scaling."""
    costs = []
    for ports in sizes:
        with plain_host(ports) as host:
            with contenders.ours(host.sysfs, "--scrape.max-open-files=0") as ours:
                costs += in_turns(lambda: contenders.cpu_a_scrape(ours, 2560 // ports))
    table(
        ["No files kept open", *(f"{ports:,} ports" for ports in sizes), "Growth"],
        ["CPU a scrape, ms", *(f"{cpu * 1e3:.0f}" for cpu in costs), f"{costs[1] / costs[0]:.1f}"],
    )


def idle() -> None:
    with plain_host(8) as host, contenders.ours(host.sysfs) as ours:
        pid = ours.process.pid
        time.sleep(1)
        reads, wake_ups = usage.status(pid, "syscr", "io"), usage.wake_ups(pid)
        time.sleep(IDLE_SECONDS)
        table(
            ["Between scrapes", f"In {IDLE_SECONDS} s"],
            ["Reads", str(usage.status(pid, "syscr", "io") - reads)],
            ["Wake-ups", str(usage.wake_ups(pid) - wake_ups)],
        )


def firmware(adapters: int = 8) -> None:
    columns = []
    both: list[Callable[[Path], AbstractContextManager[Server]]]
    both = [contenders.ours, contenders.node_exporter]
    with tempfile.TemporaryDirectory() as folder, FuseHost(Path(folder) / "sys") as host:
        for _ in range(adapters):
            host.add("mlx5")
        host.firmware_delay = 0.002
        for contender in both:
            with contender(host.sysfs) as server:
                host.forget()
                (seconds,) = in_turns(lambda: contenders.seconds_a_scrape(server))
                columns.append((host.firmware_commands() / ROUNDS / adapters, seconds))
    commands, times = zip(*columns)
    table(
        [f"{adapters} adapters, 2 ms a firmware command", "Ours", "node_exporter's"],
        ["Modelled commands a port and scrape", *(f"{count:.0f}" for count in commands)],
        ["Scrape time, ms", *(f"{seconds * 1e3:.0f}" for seconds in times)],
    )


def minute() -> None:
    kinds = {"InfiniBand": "mlx5", "RoCE": "mlx5-roce"}
    table(
        ["An mlx5 port, scraped every 15 s", *kinds],
        [
            "Modelled commands a minute",
            *(f"{firmware_commands.commands_a_minute(kind):.0f}" for kind in kinds.values()),
        ],
    )


def debugfs(adapters: int = 8, scrapes: int = 100) -> None:
    off = ("--no-collector.mlx5_commands", "--no-collector.mlx5_resources")
    with plain_host(adapters) as host:
        for adapter in host.adapters:
            commands = Mlx5Debug(adapter).commands.values()
            unused = [command for command in commands if command.completed() == 0]
            for command in unused[: ACTIVE_COMMANDS - (len(commands) - len(unused))]:
                command.run(1000, 150_000)
        host.refresh()
        with contenders.ours(host.sysfs) as full, contenders.ours(host.sysfs, *off) as without:
            files = contenders.files_read(full, host.debugfs)
            all_cpu, sysfs_cpu, floor = in_turns(
                lambda: contenders.cpu_a_scrape(full, scrapes),
                lambda: contenders.cpu_a_scrape(without, scrapes),
                lambda: contenders.floor(files, "reopen", scrapes),
            )
    table(
        [f"debugfs of {adapters} mlx5 adapters", ""],
        ["Files read a scrape", f"{len(files):,}"],
        ["CPU that they add to a scrape, ms", f"{(all_cpu - sysfs_cpu) * 1e3:.2f}"],
        ["the floor", f"{floor * 1e3:.2f}"],
        ["ours to the floor", f"{(all_cpu - sysfs_cpu) / floor:.1f}"],
    )


def watch(adapters: int = 8) -> None:
    names = list(watching.COMMANDS)
    with plain_host(adapters) as host:
        shares = [watching.share_of_a_core(name, host.sysfs) for name in names]
    commands = [watching.firmware_commands_a_second(name, "mlx5") for name in names]
    table(
        ["At the default interval", *names],
        [f"Share of a core, {adapters} adapters", *(f"{share:.2%}" for share in shares)],
        ["Modelled commands a port and second", *(f"{count:.0f}" for count in commands)],
    )


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "cost": cost,
        "growth": growth,
        "idle": idle,
        "firmware": firmware,
        "minute": minute,
        "debugfs": debugfs,
        "check": verdict.check,
        "watch": watch,
        "hosts": many_hosts.hosts,
        "probe": probe_rate.compare,
    }
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(f"usage: scripts/bench [{'|'.join(parts)}]...")
    # The probe needs QEMU, so it runs only when it is named.
    for name in sys.argv[1:] or [name for name in parts if name != "probe"]:
        parts[name]()


if __name__ == "__main__":
    main()
