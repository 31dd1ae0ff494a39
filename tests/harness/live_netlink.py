"""Gives a recording's netlink replies to an exporter that reads a live simulated host."""

import os
import subprocess
from pathlib import Path

from harness.recording import Recording
from harness.tools import PROJECT

# With these off, all that the exporter asks of the kernel is files and netlink.
FLAGS = [f"--no-collector.{name}" for name in ("ethernet", "resources", "bit_errors", "addresses")]


def preload(recording: Recording, folder: Path) -> dict[str, str]:
    """Returns the exporter's variables. It also writes out the recording's processes."""
    folder.mkdir()
    for call, of, request, reply in recording.replies():
        if call == "netlink":
            (folder / f"{of}-{request.hex()}").write_bytes(reply)
        elif call == "read" and Path(of).parent.parent == Path(recording.procfs):
            Path(of).parent.mkdir(exist_ok=True)
            Path(of).write_bytes(reply)
    library, source = folder / "netlink.so", PROJECT / "tests/simulator/netlink.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return {
        "LD_PRELOAD": str(library),
        "SIMULATED_NETLINK": str(folder),
        "SIMULATED_SYSFS": recording.sysfs,
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
