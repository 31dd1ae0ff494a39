"""A fault always ends, and its time and its drops are metrics."""

import errno
import os
import signal
import time

import pytest

from harness import wait_until
from harness.admin import ok, refusal
from harness.clock import FakeClock
from simulator.debugfs import lock_down

EXPIRY = "hca_exporter_fault_expiry_timestamp_seconds"
REMAINING = "hca_exporter_fault_remaining_seconds"
FAILURES = "hca_exporter_fault_disarm_failures_total"


def test_it_ends_at_its_deadline_and_not_before(admin, fault, journal):
    started = time.monotonic()
    ok(admin.arm(duration="500ms", reason="short one"))
    (line,) = admin.audit(1, action="expire")
    assert time.monotonic() - started >= 0.5
    assert (line["device"], line["reason"], line["result"]) == ("hfi1_0", "short one", "ok")
    assert not fault["enable"] and not journal()
    assert not admin.exporter.scrape().has(EXPIRY)


def test_the_expiry_is_a_metric_and_an_old_deadline_spares_the_next_fault(admin, fault):
    ok(admin.arm(duration="300ms"))
    ok(admin.disarm())
    before = time.time()
    expiry = ok(admin.arm())["expiry_timestamp_seconds"]
    assert before + 299.9 < expiry < time.time() + 300.1
    time.sleep(0.5)
    assert fault.armed and admin.exporter.scrape().value(EXPIRY, device="hfi1_0") == expiry
    remaining = admin.exporter.scrape().value(REMAINING, device="hfi1_0")
    assert expiry - time.time() - 1 < remaining <= 299.5


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_it(admin, fault, add_fault, journal, how):
    foreign = add_fault()
    foreign["enable"] = 1
    ok(admin.arm())
    assert admin.exporter.stop(how) == 0
    assert not fault["enable"] and not journal() and foreign["enable"]
    assert admin.audit(action="shutdown", device="hfi1_0", result="ok")


def test_neither_ctrl_z_nor_a_stray_signal_keeps_it_armed(fault, fuse_host, start_admin):
    # The kernel would discard the first two if the process group had no parent outside it.
    admin = start_admin(fuse_host, process_group=0)
    ok(admin.arm(duration="500ms"))
    for how in (signal.SIGTSTP, signal.SIGTTOU, signal.SIGUSR1, signal.SIGUSR2):
        admin.exporter.process.send_signal(how)
    admin.audit(1, action="expire", result="ok")
    assert admin.exporter.stop() == 0


def test_a_failed_disarm_shows_and_is_retried(admin, fault, fuse_host, journal):
    ok(admin.arm(times=10**9))
    fuse_host.advance(1)
    with fuse_host.fail(fault.path("enable"), errno.EIO, on="write"):
        assert "may still be armed" in refusal(admin.disarm(), 502)
        assert fault["enable"] and not fault["probability"] and journal()
        wait_until(lambda: admin.exporter.scrape().value(FAILURES) >= 2)
        assert admin.exporter.scrape().has(EXPIRY)
        assert "Input/output" in admin.devices()["hfi1_0"]["lease"]["disarm_error"]
        refusal(admin.arm(), 409)
    admin.audit(1, action="retry_disarm", result="ok")
    assert not fault["enable"] and not journal()
    assert admin.drops()["hfi1_0"] == fault.drops > 0


def test_a_removed_adapter_took_its_fault_with_it(admin, fuse_host, journal):
    ok(admin.arm())
    fuse_host.adapters[0].remove()
    ok(admin.request("DELETE", "/admin/fault"))
    assert not journal() and not admin.exporter.scrape().has(EXPIRY)


def test_lockdown_during_a_fault_is_not_knocked_on_again_and_again(admin, fault, fuse_host):
    """The kernel logs each open that it refuses."""
    ok(admin.arm())
    with lock_down(fuse_host):
        admin.drops()
        admin.devices()
        assert "`times` is used up" in refusal(admin.disarm(), 502)
        assert "lockdown" in refusal(admin.request("DELETE", "/admin/fault"), 502)
        opened = len(fuse_host.opens(fault.path("[etp]*")))
        for _ in range(5):
            assert admin.exporter.scrape().has(EXPIRY)
        assert len(fuse_host.opens(fault.path("[etp]*"))) == opened
    ok(admin.disarm())


def test_drops_start_at_zero_add_up_and_follow_a_rename(admin, fault, fuse_host):
    assert admin.drops() == {"hfi1_0": 0}
    ok(admin.arm(times=25))
    fuse_host.advance(1)
    assert ok(admin.disarm())["drops"] == 25
    ok(admin.arm())
    fuse_host.advance(1)
    fuse_host.adapters[0].rename("opap59s0")
    wait_until(lambda: admin.drops() == {"opap59s0": fault.drops})
    ok(admin.disarm("opap59s0"))
    assert admin.drops()["opap59s0"] == fault.drops > 25


def test_a_blocked_log_delays_no_expiry(fault, fuse_host, start_admin):
    reading, writing = os.pipe()
    with open(reading, "rb"), open(writing, "wb") as pipe:
        admin = start_admin(fuse_host, stderr=pipe)
        for _ in range(100):
            refusal(admin.arm(device=0, reason="x" * 1000), 400)
        ok(admin.arm(duration="100ms"))
        wait_until(lambda: not fault["enable"])
        ok(admin.arm())
        assert admin.exporter.stop() == 0 and not fault["enable"]


def test_a_clock_that_jumps_moves_only_the_timestamp(fault, fuse_host, start_admin, tmp_path):
    clock = FakeClock(tmp_path, monotonic=False)
    admin = start_admin(fuse_host, env=clock.env)
    expiry = ok(admin.arm())["expiry_timestamp_seconds"]
    clock.set(86400)
    assert admin.exporter.scrape().value(EXPIRY) == pytest.approx(expiry + 86400, abs=2)
    assert fault.armed
    ok(admin.disarm())
    ok(admin.arm(duration="500ms"))
    clock.set(-86400)
    admin.audit(1, action="expire", result="ok")
