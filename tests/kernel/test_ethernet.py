"""The ethtool transport and `ethernet`, on veth pairs."""

import json

import pytest

from harness import wait_until
from kernel.daemon import AS_NOBODY, exporter


@pytest.fixture
def bonded(guest, network):
    """rxe1 and VLAN 7 on a bond of left0 and left1, whose peers are right0 and right1."""
    guest.run(
        """
        ip link add team type bond mode active-backup
        for n in 0 1; do
          ip link add left$n numrxqueues 4 numtxqueues 4 type veth peer name right$n
          ip link set left$n master team
          ip link set right$n up
        done
        ip link set team up
        ip link add link team name team.7 type vlan id 7
        ip link set team.7 up
        rdma link add rxe1 type rxe netdev team
        """
    )


def ours(guest, interface):
    return guest.run(f"{AS_NOBODY} dump-ethtool {interface}").splitlines()


def ethtools(guest, *interfaces):
    return [
        f"{interface} {line.strip().replace(': ', ' ')}"
        for interface in interfaces
        for line in guest.run(f"ethtool -S {interface}").splitlines()[1:]
    ]


def test_statistics_equal_ethtools_for_a_veth(guest, spare):
    peer = guest.run("cat /sys/class/net/veth1/ifindex").strip()
    assert f"veth0 peer_ifindex {peer}" in ours(guest, "veth0")
    assert ours(guest, "veth0") == ethtools(guest, "veth0")


def test_statistics_equal_ethtools_under_a_bond_and_a_vlan_and_after_queues_change(guest, bonded):
    before = ethtools(guest, "left0", "left1")
    assert ours(guest, "team") == ours(guest, "team.7") == before
    guest.run("ethtool -L left0 rx 2")
    assert ours(guest, "team") == ethtools(guest, "left0", "left1")
    assert len(ours(guest, "team")) < len(before)


def test_each_member_of_a_bond_has_its_own_state_and_flaps(guest, bonded):
    def by_interface(name):
        return daemon.scrape().by("interface", name, device="rxe1", port=1)

    with exporter(guest) as daemon:
        wait_until(lambda: by_interface("rdma_ethernet_up") == {"left0": 1, "left1": 1})
        downs = by_interface("rdma_ethernet_link_downed_total")
        guest.run("ip link set right1 down")
        wait_until(lambda: by_interface("rdma_ethernet_up") == {"left0": 1, "left1": 0})
        downs["left1"] += 1
        assert by_interface("rdma_ethernet_link_downed_total") == downs
        guest.run("ip link delete left1; ip link set left0 down; ip link set left0 name west")
        assert by_interface("rdma_ethernet_up") == {"west": 0}


def test_netlink_names_a_ports_interface_as_iproute2_does(guest):
    (link,) = json.loads(guest.run("rdma -j link show rxe0/1"))
    assert guest.run(f"{AS_NOBODY} port-netdev rxe0 1").strip() == link["netdev"]
    assert guest.attempt(f"{AS_NOBODY} port-netdev rxe0 2")[0] == 1
