"""Requests that older kernels, and older sandboxes, answer differently."""

import ctypes
import errno
import struct

import pytest

from harness import Scrape, run_exporter
from harness.admin import ok, refusal
from harness.recording import Recording
from harness.replies import NETLINK_RDMA, add_netlink, add_verbs, attribute, message
from simulator.debugfs import Mlx5Debug, lock_down

GET_COUNTERS, GET_COUNTER_STATUS = 5 << 10 | 17, 5 << 10 | 24
PORT = attribute(1, 0) + attribute(3, 1)
DRIVER_DETAILS = attribute(97, 1, "B")


def counter_table(field):
    return attribute(80, attribute(81, attribute(82, "cc_rx_ce_pkts") + field))


@pytest.mark.parametrize("recorded_by_0_2_0", [False, True])
def test_optional_counters_are_asked_for_without_attribute_97(host, tmp_path, recorded_by_0_2_0):
    """Linux 5.16 to 6.9 parse these two requests strictly. Later ones answered 0.2.0's too."""
    host.add("mlx5-roce")
    recording = Recording.of(host, tmp_path / "host.json")
    add_verbs(recording, {"mlx5_0": []})
    replies = {GET_COUNTER_STATUS: attribute(95, 1, "B"), GET_COUNTERS: attribute(83, 4711, "Q")}
    for command, field in replies.items():
        refused = message(2, struct.pack("i", -errno.EINVAL))
        old_request = message(command, PORT + DRIVER_DETAILS, 1)
        recording.answer("netlink", str(NETLINK_RDMA), refused, old_request)
        answered = PORT + DRIVER_DETAILS if recorded_by_0_2_0 else PORT
        add_netlink(recording, NETLINK_RDMA, command, answered, counter_table(field))
    scrape = Scrape(run_exporter("scrape", recording.save()).stdout)
    assert scrape.value("rdma_port_hw_cc_rx_ce_pkts_total") == 4711


def refuse_faccessat2():
    """Installs a seccomp filter that answers EPERM, as those of Docker 19 and systemd 246 do."""
    load_number, jump_if_equal, answer = 0x20, 0x15, 0x06
    steps = [(load_number, 0, 0, 0), (jump_if_equal, 0, 1, 439)]
    steps += [(answer, 0, 0, 0x50000 | errno.EPERM), (answer, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    prctl = ctypes.CDLL(None).prctl
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    assert prctl(set_seccomp, by_filter, program, 0, 0) == 0


def test_a_filter_that_lacks_faccessat2_is_not_taken_for_lockdown(fuse_host, start_admin):
    Mlx5Debug(fuse_host.add("mlx5"))
    admin = start_admin(fuse_host, preexec_fn=refuse_faccessat2)
    ok(admin.reset("mlx5_0", "mlx5_commands", dry_run=True))
    with lock_down(fuse_host):
        assert "lockdown" in refusal(admin.reset("mlx5_0", "mlx5_commands", dry_run=True), 502)
