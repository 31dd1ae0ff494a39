"""Fault injection, against the driver's own fault.c and the kernel's fault-inject.c."""

import signal

import pytest

from harness import wait_until
from kernel.daemon import STATE, admin_exporter
from kernel.standins import Hfi1

SEND, WRITE = 0x04, 0x0A


@pytest.fixture
def daemon(guest, hfi1):
    with admin_exporter(guest) as running:
        yield running
    assert hfi1.receive(SEND, 100) == 0
    assert guest.run(f"ls {STATE}").split() == ["history", "journal.lock"]


def lease(daemon):
    return daemon.admin("GET", "fault")["devices"][0]["lease"]


def test_only_the_chosen_opcodes_direction_and_adapter_lose_packets(guest, hfi1, daemon):
    daemon.arm(opcodes=["RC_SEND_ONLY", "0x06-0x08", "0xff"], direction="receive")
    assert [op for op in range(256) if hfi1.receive(op, 1)] == [4, 6, 7, 8, 255]
    assert hfi1.transmit(SEND, 10) == Hfi1(guest, 1).receive(SEND, 10) == 0
    assert daemon.disarm()["drops"] == 5

    daemon.arm(opcodes=["RC_RDMA_WRITE_ONLY"], direction="transmit")
    assert (hfi1.transmit(WRITE, 9), hfi1.transmit(SEND, 9), hfi1.receive(WRITE, 9)) == (9, 0, 0)
    scrape = daemon.scrape()
    assert scrape.by("device", "rdma_hfi1_fault_armed") == {"hfi1_0": 1, "hfi1_1": 0}
    injected = scrape.by("opcode", "rdma_hfi1_faults_injected_total", direction="transmit")
    assert injected == {"0x04": 0, "0x0a": 9}
    daemon.disarm()
    assert daemon.scrape().value("hca_exporter_fault_drops_total", device="hfi1_0") == 14


def test_the_rate_and_the_budget_are_kept(hfi1, daemon):
    daemon.arm(probability=10)
    dropped = hfi1.receive(SEND, 20000)
    assert 1700 < dropped < 2300  # seven standard deviations
    assert daemon.disarm()["drops"] == dropped

    for fields, expected in [
        ({"interval": 5}, 20),
        ({"skip_packets": 3}, 25),
        ({"skip_microseconds": 290_000_000}, 1),
    ]:
        daemon.arm(**fields)
        assert hfi1.receive(SEND, 100) == expected, fields
        daemon.disarm()

    daemon.arm(times=7, suppress_errors=True)
    assert hfi1.receive(SEND, 100) == 7
    scrape = daemon.scrape()
    assert scrape.value("rdma_hfi1_fault_armed", device="hfi1_0") == 0
    assert scrape.value("rdma_hfi1_fault_errors_suppressed", device="hfi1_0") == 1
    assert "spent" in daemon.arm(409)["error"]


def test_a_pause_outlasts_its_fault_and_the_reply_says_so(hfi1, daemon):
    assert "warnings" not in daemon.arm(skip_microseconds=290_000_000)
    assert hfi1.receive(SEND, 10) == 1
    daemon.disarm()
    (warning,) = daemon.arm(skip_microseconds=1)["warnings"]
    assert "290000000" in warning and lease(daemon)["warnings"] == [warning]
    assert hfi1.receive(SEND, 10) == 0
    daemon.disarm()

    # A drop by a fault that has no pause ends the old one.
    assert "warnings" not in daemon.arm(times=1)
    assert hfi1.receive(SEND, 10) == 1
    daemon.disarm()
    daemon.arm(skip_microseconds=1)
    assert hfi1.receive(SEND, 1) == 1


def test_at_the_task_limit_scrapes_work_and_a_fault_can_be_ended(guest, hfi1, daemon):
    daemon.arm()
    daemon.scrape()
    guest.run(
        f"""
        cd /run/cgroup/v2
        echo +pids >cgroup.subtree_control
        mkdir -p full
        echo {daemon.process.pid} >full/cgroup.procs
        echo 0 >full/pids.max
        """
    )
    hfi1.receive(SEND, 10)
    name = "hca_exporter_fault_drops_total"
    wait_until(lambda: daemon.scrape().by("device", name).get("hfi1_0") == 10)
    assert "no thread" in daemon.disarm(502)["error"]
    wait_until(lambda: hfi1.receive(SEND, 10) == 0)
    guest.write("/run/cgroup/v2/full/pids.max", "max")  # A sanitizer needs a thread to exit.
    assert all("fork rejected" in line for line in guest.kernel_log())


def test_a_dry_run_drops_nothing(hfi1, daemon):
    assert daemon.arm(dry_run=True)["writes"]
    assert hfi1.receive(SEND, 10) == 0


def test_a_fault_expires(hfi1, daemon):
    daemon.arm(duration="1s")
    wait_until(lambda: "action=expire" in daemon.process.output())
    assert hfi1.receive(SEND, 10) == 0


def test_delete_ends_every_fault_whoever_armed_it(guest, hfi1, daemon):
    other = Hfi1(guest, 1)
    for name, value in {"probability": 100, "times": -1, "enable": "Y"}.items():
        guest.write(other.debug_path(f"fault/{name}"), value)
    daemon.arm()
    assert "not by this exporter" in daemon.arm(409, device="hfi1_1")["error"]
    assert hfi1.receive(SEND, 10) == other.receive(SEND, 10) == 10
    daemon.admin("DELETE", "fault")
    assert hfi1.receive(SEND, 10) == other.receive(SEND, 10) == 0


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_it(hfi1, daemon, how):
    daemon.arm()
    assert hfi1.receive(SEND, 10) == 10
    assert daemon.stop(how) == 0


@pytest.mark.parametrize("rescuer", ["disarm", "the next start"])
def test_it_is_ended_after_a_crash(guest, hfi1, daemon, rescuer):
    daemon.arm()
    daemon.stop(signal.SIGKILL)
    assert hfi1.receive(SEND, 10) == 10
    if rescuer == "disarm":
        assert guest.run(f"hca-exporter disarm --path.state={STATE}") == "hfi1_0: disarmed\n"
    else:
        with admin_exporter(guest):
            wait_until(lambda: hfi1.receive(SEND, 10) == 0)


def test_it_goes_with_the_driver_and_follows_a_rename(guest, hfi1, daemon):
    daemon.arm()
    hfi1.rebind()
    assert hfi1.receive(SEND, 10) == 0
    daemon.arm()
    guest.run("rdma dev set hfi1_0 name opap59s0")
    assert hfi1.receive(SEND, 10) == 10
    assert daemon.disarm(device="opap59s0")["drops"] == 10
