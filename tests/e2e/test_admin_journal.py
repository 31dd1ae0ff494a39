"""The fault journal, by which `disarm` or the next start ends the faults of a daemon that died."""

import errno
import resource
import signal

import pytest

from harness import run_exporter, wait_until
from harness.admin import ok, refusal

FAILURES = "hca_exporter_fault_disarm_failures_total"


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
