"""An RDMA device that a pod takes in exclusive mode, on the stand-in in modules/cabled."""

import pytest

from harness import wait_until
from kernel.daemon import exporter
from kernel.standins import load

ADDRESS = "0000:00:00.0"


@pytest.fixture
def exclusive(guest):
    """The guest has no network card, so its host bridge is made to look like one."""

    def set_mode(mode):
        # The kernel refuses while any other network namespace is alive, or is still dying.
        wait_until(lambda: guest.attempt(f"rdma system set netns {mode}")[0] == 0)

    function = f"/sys/devices/pci0000:00/{ADDRESS}"
    set_mode("exclusive")
    guest.run(f"echo 0x020700 >/tmp/class; mount --bind /tmp/class {function}/class")
    load(guest, "cabled", "infiniband=Y on_pci=Y")
    yield
    guest.attempt("ip netns delete pod; rmmod standin_cabled")
    guest.run(f"umount {function}/class")
    set_mode("shared")
    guest.kernel_log()


def test_a_device_in_a_pod_is_lent_and_one_that_has_gone_is_not(guest, exclusive):
    def state():
        scrape = daemon.scrape("collect[]=device")
        is_here = scrape.has("rdma_device_info", pci_address=ADDRESS)
        return is_here, scrape.has("rdma_device_lent", pci_address=ADDRESS)

    with exporter(guest) as daemon:
        assert state() == (True, False)
        guest.run("ip netns add pod; rdma dev set cabled0 netns pod")
        assert state() == (False, True)
        guest.run("ip netns delete pod")
        wait_until(lambda: state() == (True, False))
        guest.run("rmmod standin_cabled")
        assert state() == (False, False)
