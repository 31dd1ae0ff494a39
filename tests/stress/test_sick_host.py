"""A full disk, a log that nobody reads, and a clock that jumps."""

import errno
import json
import os
import time
from pathlib import Path

import pytest

from harness import run, wait_until
from harness.admin import ok, refusal
from harness.clock import FakeClock
from harness.tools import unavailable

DROPPED = "hca_exporter_log_lines_dropped_total"
EXPIRY = "hca_exporter_fault_expiry_timestamp_seconds"
DAY = 86_400


@pytest.fixture
def on_a_small_disk(fault, fuse_host, start_admin, tmp_path):
    """A daemon whose state is on a tmpfs that it alone sees, and a file that can fill that."""
    state = tmp_path / "state"
    state.mkdir()
    mount = 'mount -t tmpfs -o size=64k tmpfs "$0" && exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(state)]
    if run(*wrapper, "true").returncode != 0:
        unavailable("user namespaces cannot be used")
    admin = start_admin(fuse_host, wrapper=wrapper)
    return admin, Path(f"/proc/{admin.exporter.process.pid}/root{state}/ballast")


def fill(ballast):
    with pytest.raises(OSError) as full:
        ballast.write_bytes(bytes(1 << 20))
    assert full.value.errno == errno.ENOSPC


def test_a_full_state_directory_costs_only_new_faults(on_a_small_disk, fuse_host, expires_on_time):
    admin, ballast = on_a_small_disk
    fill(ballast)
    assert "No space left" in refusal(admin.arm(), 500)
    assert not fuse_host.writes()
    assert not list(ballast.parent.glob("*-*"))
    assert admin.exporter.scrape().value("rdma_hfi1_fault_armed") == 0
    ok(admin.disarm())

    ballast.unlink()
    expires_on_time(admin, meanwhile=lambda: fill(ballast))
    kept = {ballast.name, "history", "journal.lock"}
    wait_until(lambda: set(os.listdir(ballast.parent)) <= kept, "an empty journal")


@pytest.mark.parametrize("blocking", [True, False])
def test_a_blocked_log_loses_whole_lines_and_counts_them(
    fuse_host, start_admin, expires_on_time, blocking
):
    requests = 1500
    reading, writing = os.pipe()
    os.set_blocking(writing, blocking)
    with open(reading, "rb") as log:
        with open(writing, "wb") as pipe:
            admin = start_admin(fuse_host, "--log.level=error", stderr=pipe)
        for _ in range(requests):
            refusal(admin.request("GET", "/admin/none"), 404)
        expires_on_time(admin)
        dropped = admin.exporter.scrape().value(DROPPED)
        assert dropped > 0

        os.set_blocking(reading, False)
        text = bytearray()

        def accounted_for():
            text.extend(log.read() or b"")
            # The fault has two lines.
            dropped = admin.exporter.scrape("collect[]=device").value(DROPPED)
            return text.count(b"\n") + dropped == requests + 2

        wait_until(accounted_for, "each line to be written or counted")
        assert all(json.loads(line)["msg"] == "audit" for line in text.splitlines())


def test_a_log_whose_reader_has_gone_costs_only_its_lines(fuse_host, start_admin, expires_on_time):
    reading, writing = os.pipe()
    with open(reading, "rb"), open(writing, "wb") as pipe:
        admin = start_admin(fuse_host, stderr=pipe)
    expires_on_time(admin)
    wait_until(lambda: admin.exporter.scrape("collect[]=device").value(DROPPED) >= 2)
    assert admin.exporter.stop() == 0


@pytest.mark.parametrize("jump", [-400 * DAY, 400 * DAY])
def test_a_jump_of_the_clock_moves_only_timestamps(
    jump, fault, fuse_host, start_admin, expires_on_time, tmp_path
):
    clock = FakeClock(tmp_path, monotonic=False)
    adapter = fuse_host.add("mlx5")
    admin = start_admin(fuse_host, "--scrape.min-interval=100ms", env=clock.env)

    def errors():
        scrape = admin.exporter.scrape("collect[]=counters")
        return scrape.value("rdma_port_symbol_errors_total", device=adapter.name)

    assert errors() == 0
    expires_on_time(admin, seconds=2, meanwhile=lambda: clock.set(jump))
    adapter.set("ports/1/counters/symbol_error", 7)
    assert errors() == 7

    def expiry():
        return admin.exporter.scrape("collect[]=device").value(EXPIRY) - time.time()

    ok(admin.arm(duration="5m"))
    assert expiry() == pytest.approx(jump + 300, abs=60)
    clock.set(0)
    assert expiry() == pytest.approx(300, abs=60)
    assert fault["enable"]
    assert admin.exporter.stop() == 0 and not fault["enable"]
