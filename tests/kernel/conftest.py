"""One guest for each kernel, shared by all the tests. Each leaves it as it found it."""

import pytest

from harness import require_tool
from kernel.daemon import prepare
from kernel.guest import KERNELS, Guest
from kernel.standins import Hfi1, loaded, quiet_log

TOOLS = ("qemu-system-x86_64", "rdma", "ethtool", "ibv_rc_pingpong", "ibv_devinfo")
# A guest's tests go to one worker, or each worker would boot it.
GUESTS = [pytest.param(kernel, marks=pytest.mark.xdist_group(kernel)) for kernel in KERNELS]


@pytest.fixture(scope="session", params=GUESTS)
def guest(request):
    for tool in TOOLS:
        require_tool(tool)
    with Guest(request.param) as booted:
        prepare(booted)
        yield booted


@pytest.fixture
def network(guest):
    """Removes every device and interface that the test adds."""
    yield
    guest.run(
        """
        for name in $(ls /sys/class/infiniband); do
          [ $name = rxe0 ] || rdma link delete $name
        done
        for name in $(ls /sys/class/net); do
          [ $name = lo ] || [ $name = dummy0 ] || [ ! -d /sys/class/net/$name ] ||
            ip link delete $name
        done
        """
    )


@pytest.fixture
def spare(guest, network):
    """A second device, rxe1, on veth0, whose peer is veth1."""
    guest.run(
        """
        ip link add veth0 type veth peer name veth1
        ip link set veth0 up
        ip link set veth1 up
        rdma link add rxe1 type rxe netdev veth0
        """
    )


@pytest.fixture
def hfi1(guest):
    """The first of the hfi1 stand-in's two adapters. The kernel has to log nothing."""
    with loaded(guest, "hfi1"), quiet_log(guest):
        yield Hfi1(guest)
