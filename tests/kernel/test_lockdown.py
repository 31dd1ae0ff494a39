"""Kernel lockdown, which lasts until the next boot, and so has a guest of its own."""

import signal

import pytest

from harness import require_tool
from kernel.daemon import STATE, admin_exporter, prepare
from kernel.guest import KERNELS, Guest
from kernel.standins import Hfi1, load

SEND = 0x04
FAILURES = "hca_exporter_fault_disarm_failures_total"


@pytest.fixture(params=KERNELS)
def own_guest(request):
    require_tool("qemu-system-x86_64")
    with Guest(request.param) as guest:
        prepare(guest)
        load(guest, "hfi1")
        load(guest, "mlx5")
        guest.run("mount -t securityfs none /sys/kernel/security")
        yield guest


def test_lockdown_during_a_fault(own_guest):
    guest, hfi1 = own_guest, Hfi1(own_guest)
    guest.write("/sys/bus/platform/devices/0000:5e:00.0/run", "0x500 5 1000 0")
    with admin_exporter(guest, "--collector.hfi1_counters.min-interval=0s") as daemon:
        daemon.arm(times=15)
        guest.write("/sys/kernel/security/lockdown", "integrity")
        assert "lockdown" in daemon.disarm(502)["error"]
        message = daemon.admin("DELETE", "fault", 502)["error"]
        assert "hfi1_0 may still be armed" in message and "hfi1_1 may be armed" in message
        assert "lockdown" in daemon.arm(422, device="hfi1_1")["error"]
        reply = daemon.admin("POST", "reset", 502, device="mlx5_0", target="mlx5_commands")
        assert "lockdown" in reply["error"]
        assert hfi1.receive(SEND, 100) == 15

        attempts = daemon.scrape().value(FAILURES, device="hfi1_0")
        # Long enough for several retries, and for the kernel's rate limit to let lines through.
        guest.run("sleep 5")
        guest.kernel_log()
        scrape = daemon.scrape()
        guest.run("sleep 2")
        assert not guest.kernel_log()
        assert scrape.value(FAILURES, device="hfi1_0") == attempts >= 2
        unavailable = scrape.select("hca_exporter_collector_unavailable")
        assert {sample.labels["collector"] for sample in unavailable} == {"hfi1_fault"}
        assert scrape.value("rdma_mlx5_commands_total", command="CREATE_QP") == 5
        assert scrape.value("rdma_device_hw_dc_tot_crc_total", device="hfi1_0") == 8051
        assert daemon.stop(signal.SIGTERM) == 1

    disarm = f"hca-exporter disarm --path.state={STATE}"
    assert guest.attempt(disarm)[0] == 1
    guest.run("rmmod standin_hfi1")
    assert guest.run(disarm) == "hfi1_0: disarmed\n"
