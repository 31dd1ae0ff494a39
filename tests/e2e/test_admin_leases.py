"""A fault always ends."""

import errno
import json
import os
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import run_exporter, wait_until
from harness.admin import ok, refusal
from harness.clock import FakeClock
from simulator.debugfs import lock_down

EXPIRY = "hca_exporter_fault_expiry_timestamp_seconds"
REMAINING = "hca_exporter_fault_remaining_seconds"
FAILURES = "hca_exporter_fault_disarm_failures_total"


@pytest.fixture
def admin(fault, fuse_host, start_admin):
    return start_admin(fuse_host)


@pytest.fixture
def journal(tmp_path):
    return lambda: sorted((tmp_path / "state").glob("fault-*"))


@pytest.fixture
def disarm(fuse_host, tmp_path):
    def run(*flags, sysfs=fuse_host.sysfs):
        return run_exporter(
            "disarm", f"--path.sysfs={sysfs}", f"--path.state={tmp_path}/state", *flags
        )

    return run


def crash(admin, **fields):
    ok(admin.arm(**fields))
    admin.exporter.stop(signal.SIGKILL)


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


def test_disarming_all_ends_ours_before_it_looks_at_others(admin, fault, add_fault, fuse_host):
    other = add_fault()
    ok(admin.arm(times=25))
    fuse_host.advance(1)
    with ThreadPoolExecutor(1) as pool, fuse_host.hang(other.path("enable")) as stuck:
        reply = pool.submit(admin.request, "DELETE", "/admin/fault")
        assert stuck.reached.wait(60)
        wait_until(lambda: not fault["enable"])
    assert [row.get("drops") for row in ok(reply.result())["devices"]] == [25, None]


def test_a_stuck_listing_keeps_no_fault_of_ours_armed(admin, fault, add_fault, fuse_host):
    other = add_fault()
    ok(admin.arm(times=25))
    ok(admin.arm(device="hfi1_1", times=30))
    fuse_host.advance(1)
    refusal(admin.disarm(device=""), 404)
    with fuse_host.hang("kernel/debug", on="list"):
        assert ok(admin.disarm())["drops"] == 25
        assert (fault["enable"], bool(other["enable"])) == (0, True)
        message = refusal(admin.request("DELETE", "/admin/fault"), 502)
        assert "hfi1_1 is disarmed, 30 packets dropped" in message and not other["enable"]
        fault["enable"] = 1
    # This waits behind the abandoned request's listing.
    assert admin.devices()["hfi1_0"]["settings"]["enable"]
    assert admin.exporter.stop() == 0
    assert fault["enable"], "the abandoned request acted late"
    assert any("30 packets dropped" in line.get("detail", "") for line in admin.audit())


def test_a_device_whose_reads_hang_hides_no_other(admin, fault, add_fault, fuse_host):
    other = add_fault()
    other["enable"] = 1
    with fuse_host.hang(fault.path("enable")):
        listed = admin.devices()
        assert "has not returned" in listed["hfi1_0"]["error"]
        assert listed["hfi1_1"]["settings"]["enable"]
        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(admin.request, "DELETE", "/admin/fault")
            wait_until(lambda: not other["enable"])
            assert "hfi1_0 may still be armed" in refusal(reply.result(), 502)


def test_requests_that_are_stuck_free_the_listener_and_never_arm(admin, fault, fuse_host):
    with ThreadPoolExecutor(16) as pool, fuse_host.hang(fault.path("enable")):
        for reply in pool.map(lambda _: admin.arm(), range(16)):
            assert "did not answer" in refusal(reply, 502)
        ok(admin.request("GET", "/admin/reset"))
    ok(admin.arm(dry_run=True))
    assert admin.exporter.stop() == 0
    assert not [one for one in fuse_host.opens() if one.flags & os.O_ACCMODE]


def test_an_end_that_comes_after_its_request_gave_up_is_audited(admin, fault, fuse_host):
    ok(admin.arm())
    with fuse_host.hang(fault.path("enable"), on="write"):
        assert "a write has not returned" in refusal(admin.disarm(), 502)
    admin.audit(1, action="retry_disarm", result="ok")
    assert not fault["enable"]


def test_a_stuck_scrape_delays_neither_expiry_nor_disarm_nor_exit(admin, fault, fuse_host):
    with ThreadPoolExecutor(1) as pool, fuse_host.hang("*/hfi1_0/opcode_stats") as stuck:
        pool.submit(admin.exporter.scrape)
        assert stuck.reached.wait(60)
        ok(admin.arm(duration="200ms"))
        admin.audit(1, action="expire", result="ok")
        ok(admin.arm())
        ok(admin.disarm())
        ok(admin.arm())
        assert admin.exporter.stop() == 0
        assert not fault["enable"]


def test_one_stuck_device_does_not_keep_another_armed(admin, fault, add_fault, fuse_host, journal):
    other = add_fault()
    ok(admin.arm())
    ok(admin.arm(device="hfi1_1"))
    fuse_host.hang(fault.path("enable"), on="write")
    assert admin.exporter.stop() == 1
    assert not other["enable"] and "hfi1_0 may still be armed" in admin.exporter.log
    assert [json.loads(path.read_text())["device"] for path in journal()] == ["hfi1_0"]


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


def test_kill_at_each_write_leaves_a_journal_that_ends_it(
    fault, fuse_host, start_admin, disarm, journal
):
    for number in range(1, 17):
        admin = start_admin(fuse_host)
        seen = []

        def kill(_):
            seen.extend(journal())
            admin.exporter.process.kill()

        with fuse_host.at_write(number, kill), pytest.raises(ConnectionError):
            admin.arm(suppress_errors=True)
        admin.exporter.process.wait()
        assert len(seen) == 1
        if number == 16:
            wait_until(lambda: fault.armed)
        assert disarm().returncode == 0
        assert not any(fault[name] for name in ("enable", "probability", "times", "suppress_err"))
        assert not journal()


@pytest.mark.parametrize("by", ["disarm", "start"])
def test_recovery_survives_a_rename_and_new_settings(
    admin, fault, add_fault, fuse_host, start_exporter, disarm, journal, by
):
    foreign = add_fault()
    foreign["enable"] = 1
    crash(admin)
    fuse_host.adapters[0].rename("opap59s0")
    fuse_host.adapters[1].rename("opap94s0")
    assert fault.armed
    if by == "start":
        start_exporter(fuse_host, "--device.exclude=.")
    else:
        result = disarm("--device.exclude=.")
        assert (result.returncode, result.stdout) == (0, "hfi1_0: disarmed\n")
    assert not fault["enable"] and not journal() and foreign["enable"]


def test_recovery_survives_a_change_of_path(
    fault, fuse_host, start_admin, disarm, journal, tmp_path
):
    crash(start_admin(fuse_host))
    assert disarm(sysfs=tmp_path / "elsewhere").returncode == 0
    assert not fault["enable"]

    # As when the service had debugfs mounted in a place of its own.
    (tmp_path / "private").symlink_to(fuse_host.debugfs)
    crash(start_admin(fuse_host, "--path.debugfs=private", cwd=tmp_path))
    (tmp_path / "private").unlink()
    result = disarm(sysfs=tmp_path / "elsewhere")
    assert result.returncode == 1 and "may still be armed" in result.stderr and journal()
    assert disarm().returncode == 0
    assert not fault["enable"] and not journal()


def test_a_removed_adapter_took_its_fault_with_it(admin, fuse_host, journal):
    ok(admin.arm())
    fuse_host.adapters[0].remove()
    ok(admin.request("DELETE", "/admin/fault"))
    assert not journal() and not admin.exporter.scrape().has(EXPIRY)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:30],
        lambda text: "\0" * len(text),
        lambda text: "[" * 100_000,
        lambda text: text.replace('"version":1', '"version":2'),
        lambda text: text.replace("hfi1/hfi1_0", "../../hfi1_0"),
        lambda text: text.replace("hfi1_0", "hfi1_7"),
    ],
)
def test_a_damaged_journal_disarms_everything(admin, fault, add_fault, disarm, journal, damage):
    foreign = add_fault()
    foreign["enable"] = 1
    crash(admin)
    (entry,) = journal()
    entry.write_text(damage(entry.read_text()))
    result = disarm("--device.exclude=.")
    assert result.returncode == 0 and "disarming every device" in result.stderr
    assert not fault["enable"] and not foreign["enable"] and not journal()


def test_a_start_that_cannot_disarm_serves_and_goes_on_trying(
    admin, fault, fuse_host, start_exporter
):
    crash(admin)
    with fuse_host.fail(fault.path(""), errno.EIO, on="write"):
        assert start_exporter(fuse_host).scrape().value(FAILURES, device="hfi1_0") >= 1
    wait_until(lambda: not fault["enable"])


@pytest.mark.parametrize("while_armed", [False, True])
def test_the_journal_follows_a_replaced_directory(admin, fault, disarm, tmp_path, while_armed):
    if while_armed:
        ok(admin.arm())
    (tmp_path / "state").rename(tmp_path / "old")
    if not while_armed:
        (tmp_path / "state").mkdir()
        ok(admin.arm())
    wait_until(lambda: list(tmp_path.glob("state/*.json")))
    admin.exporter.stop(signal.SIGKILL)
    assert fault.armed
    assert disarm().stdout == "hfi1_0: disarmed\n" and not fault.armed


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


def test_no_journal_no_fault(admin, fault, fuse_host, journal):
    limit = resource.prlimit(admin.exporter.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(admin.exporter.process.pid, resource.RLIMIT_FSIZE, (10, limit[1]))
    for dry_run in (True, False):
        assert "cannot write the journal" in refusal(admin.arm(dry_run=dry_run), 500)
    assert not fuse_host.writes() and not journal()

    resource.prlimit(admin.exporter.process.pid, resource.RLIMIT_FSIZE, limit)
    ok(admin.arm())
    resource.prlimit(admin.exporter.process.pid, resource.RLIMIT_FSIZE, (10, limit[1]))
    ok(admin.disarm())
    assert not journal()


def test_a_state_directory_that_cannot_exist_costs_only_the_faults(
    fault, fuse_host, start_admin, tmp_path
):
    (tmp_path / "file").touch()
    admin = start_admin(fuse_host, f"--path.state={tmp_path}/file/state")
    assert "path.state" in refusal(admin.arm(), 500)
    assert not fuse_host.writes() and admin.exporter.scrape().has("rdma_devices")


def test_anyone_can_read_the_journal_but_not_lock_it(
    fault, fuse_host, start_admin, disarm, journal, tmp_path
):
    state = tmp_path / "state"
    assert disarm().returncode == 0 and not state.exists()
    admin = start_admin(fuse_host, umask=0o077)
    ok(admin.arm())
    modes = [path.stat().st_mode & 0o777 for path in (state, *journal(), state / "journal.lock")]
    assert modes == [0o755, 0o644, 0o600]


def test_two_daemons_share_one_lock(admin, fault, add_fault, fuse_host, start_admin, journal):
    other = add_fault()
    second = start_admin(fuse_host)
    assert "holds the lock" in refusal(second.arm(), 409)
    crash(admin)
    ok(second.arm(device="hfi1_1"))
    assert other.armed and not fault["enable"] and len(journal()) == 1

    start_admin(fuse_host)
    assert not other["enable"] and len(journal()) == 1


def test_disarm_beside_a_running_daemon_invents_no_drops(admin, fault, disarm, journal):
    ok(admin.arm())
    assert disarm().returncode == 0
    assert not fault["enable"] and journal()
    assert admin.drops() == {"hfi1_0": 0}
    ok(admin.arm())
    assert fault.armed and admin.drops() == {"hfi1_0": 0}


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
