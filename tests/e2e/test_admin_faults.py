"""Arming and disarming, against the simulator's model of the kernel's write rules."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.admin import FAULT, ok, refusal
from simulator.debugfs import Hfi1Debug, add_legacy_fault, forbid, lock_down

DISARM = [("enable", "N"), ("probability", "0"), ("times", "0"), ("suppress_err", "N")]


def written(host):
    return [(os.path.basename(one.path), one.data.decode().strip()) for one in host.writes()]


def opened_for_writing(host):
    return {one.path for one in host.opens() if one.flags & os.O_ACCMODE}


def test_every_knob_is_written_in_the_safe_order(admin, fault, fuse_host):
    knobs = dict(times=500, interval=3, skip_packets=7, skip_microseconds=90, suppress_errors=True)
    reply = ok(admin.arm(opcodes=["RC_SEND_ONLY", "0x06-0x0b"], direction="receive", **knobs))
    assert written(fuse_host) == [
        ("enable", "N"),
        ("probability", "0"),
        ("verbose", "0"),
        ("task-filter", "N"),
        ("space", "0"),
        ("interval", "3"),
        ("skip_pkts", "7"),
        ("skip_usec", "90"),
        ("direction", "2"),
        ("suppress_err", "Y"),
        ("opcodes", "0x04,0x06-0x0b"),
        ("opcodes", "-0x00-0x03,-0x05,-0x0c-0xff"),
        ("opcode_mode", "Y"),
        ("times", "500"),
        ("probability", "10"),
        ("enable", "Y"),
    ]
    assert fault.armed and reply["armed"] and "PSM and OPX" in reply["note"]
    assert {os.path.dirname(path) for path in opened_for_writing(fuse_host)} == {
        "kernel/debug/hfi1/hfi1_0/fault"
    }

    fuse_host.forget()
    assert ok(admin.disarm())["armed"] is False
    assert written(fuse_host) == DISARM
    assert fault.opcodes == {4, *range(6, 12)}


def test_defaults_replace_whatever_was_there(admin, fault):
    for name in ("interval", "skip_pkts", "skip_usec", "space", "verbose", "direction"):
        fault[name] = 2
    fault["task-filter"] = fault["suppress_err"] = fault["enable"] = 1
    request = {"device": "hfi1_0", "opcodes": "0x04", "probability": 100}
    assert ok(admin.request("POST", "/admin/fault", request))["duration"] == "1m"
    expected = {"direction": 3, "times": 1_000_000, "interval": 1, "probability": 100}
    expected |= dict.fromkeys(
        "skip_pkts skip_usec space verbose task-filter suppress_err".split(), 0
    )
    assert {name: fault[name] for name in expected} == expected


def test_the_kernels_set_is_exactly_the_one_asked_for(admin, fault):
    alternate, pairs = range(1, 256, 2), [n for n in range(256) if n % 3]
    for asked, expected in [
        (["rc_send_only", "CNP", "TID_RDMA_ACK"], {0x04, 0x80, 0xE7}),
        (["0x01"], {1}),
        (["0x00", "0xFF"], {0, 255}),
        (["RC_RDMA_WRITE_FIRST-RC_RDMA_WRITE_LAST", "0x07"], {6, 7, 8}),
        ([hex(n) for n in alternate], set(alternate)),
        ([hex(n) for n in pairs], set(pairs)),
        ("all", set(range(256))),
    ]:
        fault.opcodes.update({0, 1, 2, 0x64, 0xFE})
        ok(admin.arm(opcodes=asked, allow_management=True))
        assert (fault.opcodes, fault["opcode_mode"]) == (expected, 1)
        ok(admin.disarm())


def test_bad_fields_are_named_and_nothing_is_written(admin, fuse_host):
    bad = {
        "opcodes": [[], ["4"], ["0a"], [4], ["0x100"], ["0x09-0x05"], ["-0x01"], ["0x04,0x05"], 4],
        "probability": [0, 101, -1, 0.5, "10", True, None, 2**64],
        "direction": ["none", "rx", 1],
        "duration": ["0s", "10m1s", "30", 30, "-1s", "forever"],
        "times": [0, -1, 2**31],
        "interval": [0],
        "skip_packets": [-1, 1_000_001],
        "skip_microseconds": [300_000_001],
        "suppress_errors": ["Y", 1],
        "allow_management": ["true"],
        "dry_run": ["true"],
        "enable": ["false", 0],
        "reason": [7],
        "device": [0, None],
        "probabilty": [10],
    }
    for name, values in bad.items():
        for value in values:
            assert name in refusal(admin.arm(**{name: value}), 400), value
    for name in ("device", "opcodes", "probability"):
        request = {key: value for key, value in FAULT.items() if key != name}
        assert refusal(admin.request("POST", "/admin/fault", request), 400) == f"{name}: required"
    assert not opened_for_writing(fuse_host)
    ok(admin.arm(times=2**31 - 1, skip_packets=10**6, skip_microseconds=6e8, duration="10m"))


def test_fabric_management_needs_its_own_consent(admin, fault):
    for opcodes in ("all", ["all"], ["0x64"], ["UD_SEND_ONLY"], ["0x60-0x70"]):
        assert "allow_management" in refusal(admin.arm(opcodes=opcodes), 403)
    assert not fault.armed
    ok(admin.arm(opcodes=["0x64"], allow_management=True))


def test_a_short_limit_shortens_the_default_duration(fault, fuse_host, start_admin):
    admin = start_admin(fuse_host, "--admin.max-fault-duration=20s")
    assert "20s" in refusal(admin.arm(duration="21s"), 400)
    request = {name: value for name, value in FAULT.items() if name != "duration"}
    assert ok(admin.request("POST", "/admin/fault", request))["duration"] == "20s"


def test_a_dry_run_lists_the_writes_of_the_real_one(admin, fuse_host, tmp_path):
    listed = ok(admin.arm(dry_run=True))["writes"]
    assert not opened_for_writing(fuse_host) and not list(tmp_path.glob("state/*-*"))
    ok(admin.arm())
    assert [(os.path.basename(step["to"]), step["value"]) for step in listed] == written(fuse_host)

    fuse_host.forget()
    refusal(admin.arm(dry_run=True), 409)
    assert len(ok(admin.disarm(dry_run=True))["writes"]) == len(DISARM)
    ok(admin.request("DELETE", "/admin/fault", {"dry_run": True}))
    assert not opened_for_writing(fuse_host)


def test_the_list_shows_settings_and_lease(admin, add_fault, fuse_host):
    add_fault()
    fuse_host.add("mlx5")
    ok(admin.arm(times=40, reason="retry test"))
    fuse_host.advance(1)
    devices = admin.devices()
    assert list(devices) == ["hfi1_0", "hfi1_1"]
    assert (devices["hfi1_1"]["armed"], devices["hfi1_1"]["lease"]) == (False, None)
    settings, lease = devices["hfi1_0"]["settings"], devices["hfi1_0"]["lease"]
    assert (settings["enable"], settings["probability"], settings["times"]) == (True, 10, 0)
    assert (lease["fault"]["opcodes"], lease["reason"], lease["drops"]) == (
        ["0x04"],
        "retry test",
        40,
    )
    assert 0 < lease["remaining_seconds"] <= 300
    assert not devices["hfi1_0"]["armed"] and "spent" in refusal(admin.arm(), 409)


def test_another_persons_fault_is_respected_and_can_be_disarmed(admin, fault, add_fault):
    other = add_fault()
    for armed in (fault, other):
        armed["enable"], armed["probability"], armed["times"] = 1, 5, -1
    assert "not by this exporter" in refusal(admin.arm(), 409)
    assert admin.devices()["hfi1_0"]["settings"]["times"] == -1
    ok(admin.disarm())
    assert not fault["enable"] and other.armed
    ok(admin.arm())
    assert len(ok(admin.request("DELETE", "/admin/fault"))["devices"]) == 2
    assert not fault["enable"] and not other["enable"]


def test_of_racing_callers_exactly_one_wins(admin, fault, fuse_host):
    fuse_host.slow("*/fault/*", 0.01, on="write")
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda n: admin.arm(opcodes=[hex(n)], times=n), range(1, 7)))
    assert sorted(reply.status for reply in replies) == [200, *[409] * 5]
    winner = 1 + [reply.status for reply in replies].index(200)
    assert (fault.opcodes, fault["times"], fault.armed) == ({winner}, winner, True)


def test_a_disarm_overtakes_an_arming(admin, fault, fuse_host):
    with ThreadPoolExecutor(2) as pool, fuse_host.hang("*/skip_usec", on="write") as stuck:
        arming = pool.submit(admin.arm)
        assert stuck.reached.wait(60)
        disarming = pool.submit(admin.disarm)
        fuse_host.slow("*/fault/*", 0.2, on="write")
        stuck.release()
        ok(disarming.result())
        refusal(arming.result(), 409)
    assert ("enable", "Y") not in written(fuse_host)


def test_a_failure_at_each_write_leaves_the_device_disarmed(admin, fault, fuse_host, tmp_path):
    def refuse(_):
        raise OSError(errno.EIO, "injected")

    for number in range(1, len(ok(admin.arm(dry_run=True))["writes"]) + 1):
        with fuse_host.at_write(number, refuse):
            assert "Input/output error" in refusal(admin.arm(suppress_errors=True), 502)
        assert written(fuse_host)[-4:] == DISARM
        assert not any(fault[name] for name, _ in DISARM)
        assert not list(tmp_path.glob("state/*-*"))
    assert admin.drops() == {"hfi1_0": 0}
    ok(admin.arm())


def test_a_failed_arming_says_so_if_it_could_not_disarm(admin, fault, fuse_host):
    with fuse_host.at_write(16, lambda _: fuse_host.fail(fault.path("enable"), errno.EIO)):
        assert "hfi1_0 may still be armed" in refusal(admin.arm(), 502)
    assert not fault.armed and admin.exporter.stop() == 1


@pytest.mark.parametrize("knob", ["opcode_mode", "direction", "times", "probability", "enable"])
def test_a_write_that_the_kernel_ignores_is_noticed(admin, fault, fuse_host, knob):
    fuse_host.root.file(fault.path(knob)).store = lambda data: None
    assert f"/{knob} reads" in refusal(admin.arm(direction="transmit"), 502)
    assert not fault["enable"]


def test_a_knob_changed_by_someone_else_stops_the_arming(admin, fault, fuse_host):
    fuse_host.hook("*/fault/times", "write", lambda *_: fault.__setitem__("opcode_mode", 0))
    assert "opcode_mode" in refusal(admin.arm(), 502)
    assert ("enable", "Y") not in written(fuse_host)


def test_each_kind_of_inability_has_its_own_message(admin, fuse_host):
    Hfi1Debug(fuse_host.add("hfi1"))
    add_legacy_fault(Hfi1Debug(fuse_host.add("hfi1")))
    fuse_host.add("hfi1")
    fuse_host.add("mlx5")
    for device, words in {
        "hfi1_1": "built without fault injection",
        "hfi1_2": "older fault_opcode/ layout",
        "hfi1_3": "no directory",
        "mlx5_0": "the mlx5 driver has no fault injection",
    }.items():
        assert words in refusal(admin.arm(device=device), 422)
        assert words in refusal(admin.disarm(device), 422)
    with lock_down(fuse_host):
        assert "lockdown" in refusal(admin.arm(), 422)
        assert "lockdown" in refusal(admin.disarm(), 422)
        assert "lockdown" in admin.devices()["hfi1_0"]["error"]
        message = refusal(admin.request("DELETE", "/admin/fault"), 422)
        assert "hfi1_0 may be armed: kernel lockdown" in message
    forbid(fuse_host)
    assert "not permitted" in refusal(admin.arm(), 422)
    assert "not permitted" in refusal(admin.request("DELETE", "/admin/fault"), 422)
    assert not opened_for_writing(fuse_host)


def test_names_are_looked_up_not_joined(fault, add_fault, fuse_host, start_admin):
    excluded = add_fault()
    admin = start_admin(fuse_host, "--device.exclude=hfi1_1")
    for name in ("hfi1_1", "0", "../hfi1/hfi1_0", "hfi1_0/", "hfi1_0\0", "", ".", "x" * 5000):
        assert len(refusal(admin.arm(device=name), 404)) < 150
        refusal(admin.reset(name, "baseline"), 404)
    assert not opened_for_writing(fuse_host)
    ok(admin.request("DELETE", "/admin/fault"))
    assert not fuse_host.opens(excluded.path(""))


def test_a_pause_that_the_driver_would_wrap_is_refused(fault, fuse_host, start_admin):
    admin = start_admin(fuse_host, "--admin.max-fault-duration=2h")
    assert "4294967295" in refusal(admin.arm(duration="2h", skip_microseconds=2**32), 400)
    ok(admin.arm(duration="2h", skip_microseconds=2**32 - 1))


def test_what_an_earlier_fault_may_have_left_is_in_the_reply_and_the_lease(admin, fault, fuse_host):
    assert "warnings" not in ok(admin.arm(skip_microseconds=20_000_000, interval=3))
    fuse_host.advance(20)
    assert ok(admin.disarm())["drops"] == 1
    pause, interval = warnings = ok(admin.arm(skip_microseconds=1000, interval=2))["warnings"]
    assert "skip_microseconds of 20000000" in pause and "interval of 3" in interval
    fuse_host.advance(19)
    lease = admin.devices()["hfi1_0"]["lease"]
    assert (lease["drops"], lease["warnings"]) == (0, warnings)
    ok(admin.disarm())

    assert "warnings" not in ok(admin.arm())
    ok(admin.disarm())
    (warning,) = ok(admin.arm(skip_microseconds=1000, dry_run=True))["warnings"]
    assert warning.startswith("If an earlier fault had skip_microseconds")
