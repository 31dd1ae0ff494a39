"""The `setup` collector on a real network stack, and on QEMU's PCIe ports."""

import json

import pytest

from harness import Scrape
from kernel.daemon import AS_NOBODY
from kernel.switch import switch_with

CONF = "/proc/sys/net/ipv4/conf"
BOTH = ["rxe1", "rxe2"]


@pytest.fixture(scope="module")
def switch(guest):
    with switch_with(guest, 2) as made:
        yield made


def conflicts(guest, flags=""):
    report = json.loads(
        guest.run(f"{AS_NOBODY} hca-exporter check --format=json --scrape.timeout=2m {flags}")
    )
    return [one["device"] for one in report["findings"] if one["check"] == "arp_conflict"]


def test_two_ports_in_one_subnet_answer_for_each_other(guest, switch):
    guest.run("hca-exporter record --redact --scrape.timeout=2m --output=/run/arp.json")
    recording = guest.read("/run/arp.json")
    guest.run("chmod a+r /run/arp.json")
    assert "c63364" not in recording and "198.51.100" not in recording
    assert conflicts(guest, "--replay=/run/arp.json") == BOTH


@pytest.mark.parametrize(
    "setting, left",
    [
        ("port1/arp_ignore", ["rxe2"]),
        ("all/arp_filter", []),
        ("all/rp_filter", BOTH),
    ],
)
def test_the_larger_of_two_settings_applies(guest, switch, setting, left):
    guest.write(f"{CONF}/{setting}", 1)
    try:
        assert conflicts(guest) == left
    finally:
        guest.write(f"{CONF}/{setting}", 0)


def test_a_strict_filter_with_source_routes_is_a_cure(guest, switch):
    change = f"echo {{}} >{CONF}/all/rp_filter; ip rule {{}} from 198.51.100.2 table 2"
    with switch.changed(change.format(1, "add"), change.format(0, "del")):
        assert conflicts(guest) == []


def test_separate_vrfs_do_not_conflict_but_vlans_in_one_do(guest, switch):
    vrf = "ip link add red up type vrf table 9; ip link set port2 master red"
    vlan = "ip link add link port2 name tag up type vlan id 7; ip addr add 198.51.100.9/28 dev tag"
    with switch.changed(vrf, "ip link delete red"):
        assert conflicts(guest) == []
        with switch.changed(vlan, "ip link delete tag"):
            assert conflicts(guest) == BOTH


@pytest.fixture(scope="module")
def pcie(guest):
    """Flags for a tree in which the two cards behind vm-run's PCIe switch pass for adapters."""
    guest.run(
        """
        mkdir -p /run/pcie/sys /run/pcie/proc
        cd /run/pcie
        echo 'flags : fpu' >proc/cpuinfo
        ln -s /sys/bus sys/bus
        for n in 0 1; do
          mkdir -p sys/class/infiniband/card$n/ports/1
          echo '4: ACTIVE' >sys/class/infiniband/card$n/ports/1/state
          ln -s /sys/bus/pci/devices/0000:0$((4 + n)):00.0 sys/class/infiniband/card$n/device
        done
        """
    )
    yield "--path.sysfs=/run/pcie/sys --scrape.timeout=2m"
    guest.run("rm -r /run/pcie")


def test_redirection_at_a_real_port(guest, pcie):
    def found(flags):
        report = json.loads(guest.run(f"hca-exporter check {pcie} --format=json {flags}"))
        return [one for one in report["findings"] if one["check"] == "acs_redirect"]

    bare_metal = "--path.procfs=/run/pcie/proc"
    above_gpu = guest.run("basename $(readlink -f /sys/bus/pci/devices/0000:03:00.0/..)").strip()
    set_acs = f"setpci -s {above_gpu} ECAP_ACS+6.w="
    assert found(bare_metal) == []
    guest.run(set_acs + "001d")
    try:
        (finding,) = found(bare_metal)
        assert found("") == [], "a guest cannot do without"
        doctor = guest.run(f"{AS_NOBODY} hca-exporter doctor {pcie} {bare_metal}")
    finally:
        guest.run(set_acs + "0000")
    assert finding["device"] == "card0" and f"lspci -vvv -s {above_gpu}" in finding["fix"]
    assert "CAP_SYS_ADMIN" in doctor and "ACS redirects" not in doctor


def test_what_an_ordinary_user_sees(guest, switch):
    scrape = Scrape(
        guest.run(f"{AS_NOBODY} hca-exporter scrape --scrape.timeout=2m --expect.pkey=0xffff")
    )
    assert scrape.value("rdma_connection_manager_present") == 1
    assert scrape.value("rdma_device_verbs_node_present", device="rxe1") == 1
    assert scrape.value("rdma_port_ipv4_setting", device="rxe1", setting="arp_ignore") == 0
    assert scrape.value("rdma_port_pkeys", device="rxe1") == 1
    assert scrape.value("hca_exporter_collector_success", collector="setup", device="rxe1") == 1
