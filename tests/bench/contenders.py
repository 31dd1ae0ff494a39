"""The three things that are compared: this exporter, node_exporter, and a bare loop of reads."""

import contextlib
import gzip
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Exporter, fetch, free_port, require_tool, run, usage
from harness.exporter import BINARY
from harness.server import Server

# As Prometheus 2.42 sends them.
HEADERS = {
    "Accept": "application/openmetrics-text;version=1.0.0,application/openmetrics-text;"
    "version=0.0.1;q=0.75,text/plain;version=0.0.4;q=0.5,*/*;q=0.1",
    "Accept-Encoding": "gzip",
    "X-Prometheus-Scrape-Timeout-Seconds": "10",
}


@contextlib.contextmanager
def _log_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / "log"


@contextlib.contextmanager
def ours(sysfs: Path, *flags: str, state: Path | None = None) -> Iterator[Server]:
    usual = [f"--path.sysfs={sysfs}", "--scrape.min-interval=0s", "--scrape.timeout=10s"]
    with _log_file() as log:
        with Exporter([*usual, f"--path.state={state or log.parent}", *flags], log) as server:
            _warm_up(server)
            yield server


@contextlib.contextmanager
def node_exporter(sysfs: Path) -> Iterator[Server]:
    port = free_port()
    command = [
        require_tool("prometheus-node-exporter"),
        f"--web.listen-address=127.0.0.1:{port}",
        f"--path.sysfs={sysfs}",
        "--collector.disable-defaults",
        "--collector.infiniband",
    ]
    with _log_file() as log, Server(command, port, log) as server:
        _warm_up(server)
        yield server


def scrape(server: Server) -> bytes:
    response = fetch(server.url + "/metrics", headers=HEADERS)
    assert response.status == 200, response.text
    return response.body


def series(server: Server) -> int:
    """How many it exports about the adapters."""
    return len(re.findall(rb"(?m)^(?:rdma|node_infiniband)_", gzip.decompress(scrape(server))))


def cpu_a_scrape(server: Server, scrapes: int) -> float:
    before = usage.cpu_seconds(server.process.pid)
    for _ in range(scrapes):
        scrape(server)
    return (usage.cpu_seconds(server.process.pid) - before) / scrapes


def seconds_a_scrape(server: Server) -> float:
    start = time.perf_counter()
    scrape(server)
    return time.perf_counter() - start


def peak_megabytes(server: Server) -> float:
    return usage.status(server.process.pid, "VmHWM") / 1024


def most_threads(server: Server) -> int:
    """The most that were seen during a few scrapes."""
    most = usage.threads(server.process.pid)
    with ThreadPoolExecutor(1) as client:
        scrapes = client.submit(_warm_up, server)
        while not scrapes.done():
            most = max(most, usage.threads(server.process.pid))
            time.sleep(0.002)
    return most


def files_read(server: Server, under: Path) -> list[str]:
    """The files that one scrape reads, as strace sees them."""
    with _log_file() as trace:
        options = ["-f", "-y", "-e", "trace=read,pread64", "-o", str(trace)]
        command = [require_tool("strace"), *options, "-p", str(server.process.pid)]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as strace:
            assert (
                strace.stderr and b"attached" in strace.stderr.readline()
            ), "strace did not attach"
            scrape(server)
            strace.send_signal(signal.SIGINT)
            strace.communicate()
        return re.findall(rf"\(\d+<({re.escape(os.path.realpath(under))}/.*?)>", trace.read_text())


def floor(paths: list[str], how: str, passes: int) -> float:
    result = run(BINARY.parent / "read-floor", how, str(passes), input="\n".join(paths))
    assert result.returncode == 0, result.stderr
    return float(result.stdout)


def _warm_up(server: Server) -> None:
    for _ in range(3):
        scrape(server)
