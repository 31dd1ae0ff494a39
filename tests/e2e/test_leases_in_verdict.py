"""Which entries of the fault journal `check` takes for a lease."""

import json
import signal

import pytest

from harness import wait_until
from harness.admin import ok, refusal
from harness.findings import Checker
from harness.recording import Recording

UNLEASED = ["critical fault_without_lease hfi1_0"]


@pytest.fixture
def checker(fuse_host, tmp_path):
    return Checker(fuse_host.sysfs, tmp_path)


@pytest.fixture
def admin(fault, fuse_host, start_admin):
    return start_admin(fuse_host)


def test_a_lease_dies_with_its_daemon_but_not_in_a_recording(admin, fuse_host, checker, tmp_path):
    ok(admin.arm())
    alive = Recording.of(fuse_host, tmp_path / "alive.json", *checker.flags).save()
    admin.exporter.stop(signal.SIGKILL)
    dead = Recording.of(fuse_host, tmp_path / "dead.json", *checker.flags).save()
    assert checker.found() == checker.found(dead) == UNLEASED
    assert checker.found(alive) == []


def test_a_lease_ends_on_time_though_its_daemon_is_frozen(admin, fault, checker):
    ok(admin.arm(duration="2s"))
    admin.exporter.process.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: checker.found() == UNLEASED)
        assert fault.armed
    finally:
        admin.exporter.process.send_signal(signal.SIGCONT)


def test_a_drill_is_shown_and_journalled(admin, tmp_path):
    assert "drill" in refusal(admin.arm(drill="yes"), 400)
    for drill in ({}, {"drill": True}):
        assert ok(admin.arm(**drill))["drill"] is bool(drill)
        assert admin.devices()["hfi1_0"]["lease"]["drill"] is bool(drill)
        (entry,) = tmp_path.glob("state/fault-*")
        assert json.loads(entry.read_text())["drill"] is bool(drill)
        ok(admin.disarm())
