"""Gives the demo's host a day of history, in the format of docs/history.md."""

import fcntl
import json
import time
from pathlib import Path

from harness import fetch
from harness.findings import DAY, HOUR
from harness.tools import wait_until
from harness.usage import is_at_rest

# Seconds ago, how long it took, the event, its device, its count, and its `from` and `to`. A loose
# cable was reseated in the night. Nothing here is enough for a finding today.
_STORY = [
    (22 * HOUR, 30, "ack_timeouts", "mlx5_1", 14, "", ""),
    (9 * HOUR + 900, 840, "symbol_errors", "mlx5_0", 4180, "", ""),
    (9 * HOUR, 30, "port_down", "mlx5_0", 1, "ACTIVE 200 Gb/s 4X", "DOWN"),
    (9 * HOUR, 30, "link_downed", "mlx5_0", 1, "", ""),
    (9 * HOUR - 1500, 30, "port_up", "mlx5_0", 1, "", "200 Gb/s 4X"),
    (9 * HOUR - 1620, 0, "repaired", "mlx5_0", 1, "", ""),
    (3 * HOUR, 60, "receive_errors", "hfi1_0", 3, "", ""),
]


def add_past(state: Path, status_url: str, pid: int) -> None:
    """Adds to the history of a daemon that runs, as `repaired` does."""
    file = state / "history/events.log"
    fetch(status_url)
    wait_until(lambda: file.exists() or is_at_rest(pid), "the daemon's history")
    with (file.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        lines = [line.split("\t") for line in file.read_text().splitlines()]
        host = next(json.loads(line[1]) for line in lines if line[0] == "@host")
        adapters = {
            json.loads(line[2])["state"]["device"]: (line[1], json.loads(line[2]))
            for line in lines
            if line[0] == "@adapter"
        }
        now = time.time()
        with file.open("a") as output:
            for ago, took, event, device, count, was, to in _STORY:
                if device not in adapters:
                    continue
                number, past = adapters[device]
                times = f"{now - ago:.3f}\t{now - ago + took:.3f}"
                output.write(f"{event}\t{times}\t{device}\t1\t{count}\t{number}\t\t{was}\t{to}\n")
                if event == "repaired":
                    past["ports"][0]["repaired"] = now - ago
            for number, past in adapters.values():
                output.write(f"@adapter\t{number}\t{json.dumps(past)}\n")
            output.write(f"@host\t{json.dumps(host | {'began': now - DAY})}\n")
