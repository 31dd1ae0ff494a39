"""`devlink` and FEC statistics on the kernel's netdevsim, with devlink and ethtool as judges."""

import json

import pytest

from kernel.daemon import exporter
from kernel.standins import loaded

HEALTH = "/sys/kernel/debug/netdevsim/netdevsim1/health"


@pytest.fixture
def interface(guest):
    """netdevsim's interface, with rxe1 on it."""
    with loaded(guest, "netdevsim"):
        guest.write("/sys/bus/netdevsim/new_device", "1 1")
        name = guest.run("ls /sys/bus/netdevsim/devices/netdevsim1/net").strip()
        guest.run(f"ip link set {name} up; rdma link add rxe1 type rxe netdev {name}")
        yield name
        guest.run("rdma link delete rxe1")
    guest.kernel_log()


def reporters(guest):
    listed = json.loads(guest.run("devlink -j health"))["health"]["netdevsim/netdevsim1"]
    return {reporter["reporter"]: reporter for reporter in listed}


def test_health_and_fec_counts_equal_the_tools_and_no_dump_is_made(guest, interface):
    def ours():
        scrape = daemon.scrape("collect[]=devlink")
        names = ("up", "errors_total", "recoveries_total")
        return [scrape.by("reporter", f"rdma_device_health_{n}", device="rxe1") for n in names]

    def theirs():
        listed = reporters(guest).items()
        counts = [{name: each[key] for name, each in listed} for key in ("error", "recover")]
        return [{name: each["state"] == "healthy" for name, each in listed}, *counts]

    with exporter(guest, "--collector.devlink.min-interval=0s", wrapper="") as daemon:
        assert ours() == theirs()
        assert not any("last_dump_date" in each for each in reporters(guest).values())
        guest.write(f"{HEALTH}/break_health", "a fault")
        assert [each["dummy"] for each in ours()] == [1, 1, 1]
        # A dump shows like this. The driver has just made one of its own.
        assert "last_dump_date" in reporters(guest)["dummy"]
        guest.run("devlink health dump clear netdevsim/netdevsim1 reporter dummy")
        guest.run("devlink health set netdevsim/netdevsim1 reporter dummy auto_dump false")
        guest.write(f"{HEALTH}/fail_recover", "Y")
        guest.attempt(f"echo again >{HEALTH}/break_health")
        assert ours() == theirs()
        assert [each["dummy"] for each in ours()] == [0, 2, 1]
        assert not any("last_dump_date" in each for each in reporters(guest).values())

        if guest.kernel != "6.1":  # whose netdevsim has no FEC statistics
            (fec,) = json.loads(guest.run(f"ethtool --json -I --show-fec {interface}"))
            scrape = daemon.scrape("collect[]=ethernet")
            for name, key in {"corrections": "corrected", "failures": "uncorrectable"}.items():
                count = scrape.value(f"rdma_ethernet_fec_{name}_total", interface=interface)
                assert count == fec["statistics"][f"{key}_blocks"]["total"] > 0
