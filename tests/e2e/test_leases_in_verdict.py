"""Which entries of the fault journal `check` takes for a lease."""

import json
import os
import signal

import pytest

from harness import run, wait_until
from harness.admin import ok, refusal
from harness.exporter import BINARY
from harness.findings import Checker
from harness.recording import Recording
from harness.tools import unavailable

UNLEASED = ["critical fault_without_lease hfi1_0"]
# The test's own folder is closed to other users, so its parts are mounted within their reach.
_AS_A_USER = """
mount -t tmpfs -o mode=755 tmpfs /mnt
cd /mnt
mkdir sys state
mount --bind "$0/sys" sys
mount --bind "$0/state" state
touch program
mount --bind "$1" program
exec setpriv --reuid=1234 --regid=1234 --clear-groups ./program check --path.sysfs=/mnt/sys \\
  --path.state=/mnt/state --scrape.timeout=30s
"""


@pytest.fixture
def checker(fuse_host, tmp_path):
    return Checker(fuse_host.sysfs, tmp_path)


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


def test_a_drill_is_critical_for_the_daemon_and_for_check_while_it_lasts(admin, checker):
    ok(admin.arm(drill=True))
    assert checker.found() == ["critical drill hfi1_0"]
    assert admin.exporter.scrape().has("rdma_finding", check="drill", severity="critical")
    ok(admin.disarm())
    assert checker.found() == []
    assert not admin.exporter.scrape().has("rdma_finding", check="drill")


def test_a_lease_follows_its_adapter_through_a_rename(admin, fuse_host, checker):
    ok(admin.arm(drill=True))
    fuse_host.adapters[0].rename("opap59s0")
    assert checker.found() == ["critical drill opap59s0"]


def test_a_user_without_debugfs_sees_a_drill(admin, host, tmp_path):
    host.add("hfi1")
    ok(admin.arm(drill=True))
    if os.geteuid() != 0:
        unavailable("becoming another user needs root")
    result = run("unshare", "--mount", "sh", "-ec", _AS_A_USER, tmp_path, BINARY)
    assert result.returncode == 1 and "critical drill" in result.stdout, result.stderr
