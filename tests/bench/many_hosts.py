"""What `check HOST...` and `events HOST...` cost as the hosts grow in number."""

import json
import tempfile
from pathlib import Path

from harness import Exporter, require_tool, run
from harness.exporter import BINARY
from harness.remembering import count
from harness.stand_ins import StandIns, response
from simulator import PlainHost

PORTS = 8
SIZES = (1_000, 10_000)


def real_replies(folder: Path) -> dict[str, bytes]:
    """Those of a daemon whose every port has had timeouts, and one of whose links fell."""
    with PlainHost(folder / "sys") as host:
        adapters = [host.add("mlx5") for _ in range(PORTS)]
        flags = [f"--path.sysfs={host.sysfs}", f"--path.state={folder}/state"]
        with Exporter([*flags, "--scrape.min-interval=0s"], folder / "log") as daemon:
            daemon.scrape()
            for adapter in adapters:
                count(adapter, "ack_timeouts", 100)
            adapters[0].port().set_link("down")
            events = daemon.get("/api/v1/events").json()
            # A reply that is served again later would seem to come from a slow clock.
            del events["time"]
            return {"check": daemon.get("/api/v1/host").body, "events": json.dumps(events).encode()}


def cost_of(*arguments: str) -> tuple[float, float, float, str]:
    """Seconds, CPU seconds, the most MiB held, and the output."""
    # A child of this process would inherit its peak memory, so a small program starts the command.
    timer = [require_tool("time"), "--quiet", "--format=%e %U %S %M"]
    result = run(*timer, BINARY, *arguments, timeout=None)
    seconds, user, system, kibibytes = map(float, result.stderr.split()[-4:])
    return seconds, user + system, kibibytes / 1024, result.stdout


def hosts() -> None:
    print(f"| Hosts of {PORTS} ports | reply, KiB | seconds | CPU seconds | MiB |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, StandIns(Path(folder)) as stand_ins:
        for command, body in real_replies(Path(folder)).items():
            for size in SIZES:
                names = (f"gpu{number:05}" for number in range(size))
                stand_ins.answers = dict.fromkeys(names, response(body))
                everyone = f"gpu[00000-{size - 1:05}]:{stand_ins.port}"
                seconds, cpu, memory, output = cost_of(command, everyone, stand_ins.flag())
                if command == "check":
                    assert output.startswith(f"CRITICAL: {size} of {size} hosts unfit\n")
                else:
                    assert output.count(" ack_timeouts ") == size * PORTS
                figures = f"{len(body) / 1024:.0f} | {seconds:.2f} | {cpu:.2f} | {memory:.0f}"
                print(f"| `{command}`, {size:,} | {figures} |")
    print()
