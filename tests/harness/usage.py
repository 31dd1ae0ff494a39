"""What a running process has used, as the kernel counts it."""

import contextlib
import os
import re
import time
from pathlib import Path

# How many reading threads the daemon may keep between scrapes.
IDLE_READERS = 8


def cpu_seconds(pid: int) -> float:
    """Of all its threads, ended ones too. The argument is Linux's name for that clock."""
    return time.clock_gettime(~pid << 3 | 2)


def status(pid: int, field: str, file: str = "status") -> int:
    """A number from /proc/<pid>/status, or from a file laid out like it."""
    found = re.search(rf"(?m)^{field}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text())
    assert found, f"no {field} in {file}"
    return int(found[1])


def descriptors(pid: int) -> int:
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def sockets(pid: int) -> set[str]:
    names = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            names.add(os.readlink(link))
    return {name for name in names if name.startswith("socket:")}


def threads(pid: int) -> int:
    return status(pid, "Threads")


def is_at_rest(pid: int) -> bool:
    """Whether every thread sleeps: none runs, waits for a processor or waits for a disk."""
    try:
        stats = [(task / "stat").read_text() for task in Path(f"/proc/{pid}/task").iterdir()]
    except (FileNotFoundError, ProcessLookupError):  # A thread has just ended.
        return False
    return all(stat.rpartition(") ")[2][0] == "S" for stat in stats)


def wake_ups(pid: int) -> int:
    return sum(
        status(pid, "voluntary_ctxt_switches", f"task/{task.name}/status")
        for task in Path(f"/proc/{pid}/task").iterdir()
    )
