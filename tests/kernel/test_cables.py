"""Modules, bit errors, optional counters and the kernel log, on the stand-in in modules/cabled."""

import json
import re
from contextlib import contextmanager

import pytest

from harness import Scrape, wait_until
from kernel.daemon import AS_NOBODY, exporter
from kernel.standins import loaded
from simulator import modules

CONTROLS = "/sys/bus/platform/devices/0000:5e:00.0"
OPTICS = "--collector.transceivers --collector.transceivers.min-interval=0s"
ONLY_OPTICS = "collect[]=transceivers"
PREFIX = "rdma_transceiver_"
# For each of our quantities, what ethtool calls its value and its limits, and how to read its unit.
QUANTITIES = {
    "temperature{}_celsius": ("Module temperature", "Module temperature", 1),
    "voltage{}_volts": ("Module voltage", "Module voltage", 1),
    "bias{}_amperes": ("Laser (?:tx )?bias current", "Laser bias current", 1e-3),
    "transmit_power{}_watts": (
        "(?:Laser output|Transmit avg optical) power",
        "Laser output power",
        1e-3,
    ),
    "receive_power{}_watts": (
        r"R\w+ signal [\w ]+?",
        "Laser rx power",
        1e-3,
    ),
}


def with_capability(name):
    return f"{AS_NOBODY} --inh-caps=+{name} --ambient-caps=+{name}"


@contextmanager
def cage(guest, parameters=""):
    """rxe1 on the stand-in's interface."""
    with loaded(guest, "cabled", parameters):
        guest.run("ip link set cable0 up; rdma link add rxe1 type rxe netdev cable0")
        try:
            yield
        finally:
            guest.run("rdma link delete rxe1")


def plug_and_scrape(guest, daemon, image):
    """Also checks that none of the bytes that the driver was asked for is a latched flag."""
    guest.write(f"{CONTROLS}/module", image.hex())
    guest.read(f"{CONTROLS}/touched")
    scrape = daemon.scrape(ONLY_OPTICS)
    touched = set(map(int, guest.read(f"{CONTROLS}/touched").split()))
    assert touched and not touched & modules.FLAGS[image[0]]
    return scrape, touched


def check_against_ethtool(guest, scrape, lanes):
    text = guest.run("ethtool -m cable0")
    info = scrape.one(f"{PREFIX}info", device="rxe1", port=1, interface="cable0").labels
    for label, title in {"vendor": "name", "part_number": "PN", "serial_number": "SN"}.items():
        assert info[label] == re.search(rf"Vendor {title}\s*: (.*)", text)[1].strip()
    for name, (value, limit, unit) in QUANTITIES.items():
        theirs = re.findall(rf"\t(?:{value}) ?(?:\(Channel \d\))?\s*: (\S+)", text)
        ours = [sample.value for sample in scrape.select(PREFIX + name.format(""))]
        assert len(ours) == (lanes if unit != 1 else 1), name
        assert ours == pytest.approx([float(each) * unit for each in theirs[: len(ours)]]), name
        limits = scrape.select(PREFIX + name.format("_limit"))
        assert len(limits) == 4, name
        for sample in limits:
            title = "{} {bound} {level} threshold".format(limit, **sample.labels)
            assert sample.value == pytest.approx(
                float(re.search(rf"{title}\s*: (\S+)", text)[1]) * unit
            ), title


def test_each_standard_reads_as_ethtool_reads_it_and_no_flag_is_touched(guest):
    with cage(guest), exporter(guest, OPTICS, with_capability("net_admin")) as daemon:
        for image, lanes in [
            (modules.sfp(), 1),
            (modules.qsfp(), 4),
            (modules.qsfp([0.5], b"ONE-LASER"), 1),
            (modules.osfp(), 4),
            (modules.osfp([0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2], b"TWIN"), 8),
        ]:
            check_against_ethtool(guest, plug_and_scrape(guest, daemon, image)[0], lanes)
        # The same module again costs only its serial number and its monitors.
        assert len(plug_and_scrape(guest, daemon, image)[1]) == 16 + 4 + 48

        for copper in (modules.qsfp((), b"COPPER"), modules.osfp((), b"FLAT")):
            scrape = plug_and_scrape(guest, daemon, copper)[0]
            assert scrape.has(f"{PREFIX}info")
            assert not [name for name in scrape.names if re.search("power|bias|limit", name)]

        guest.write(f"{CONTROLS}/module", "none")
        wait_until(lambda: guest.read("/sys/class/net/cable0/operstate").strip() == "down")
        scrape = daemon.scrape()
        assert "no (No cable)" in guest.run("ethtool cable0")
        assert scrape.by("reason", "rdma_ethernet_down_info") == {"no_cable": 1}
        assert not scrape.has(f"{PREFIX}info") and not scrape.has(collector="transceivers")


def test_a_driver_that_reads_eight_bytes_at_a_time_is_kept_off_the_flags_too(guest):
    with cage(guest, "driver_name=ice in_blocks=Y"):
        with exporter(guest, OPTICS, with_capability("net_admin")) as daemon:
            for image, lanes in [(modules.qsfp(), 4), (modules.sfp(), 1)]:
                check_against_ethtool(guest, plug_and_scrape(guest, daemon, image)[0], lanes)
        advice = guest.attempt(f"{AS_NOBODY} hca-exporter doctor {OPTICS} --scrape.timeout=2m")[1]
        assert "CAP_NET_ADMIN" in advice and "transceivers.conf" in advice


@pytest.fixture
def infiniband(guest):
    with loaded(guest, "cabled", "driver_name=mlx5_core infiniband=Y"):
        yield


def scrape_once(guest):
    return Scrape(guest.run(f"{AS_NOBODY} hca-exporter scrape --scrape.timeout=2m"))


def test_bit_errors_and_counters_that_someone_else_switched_on(guest, infiniband):
    guest.kernel_log()
    scrape = scrape_once(guest)
    theirs = dict(re.findall(r"(\w+): (\d+)", guest.run("ethtool -S cable0")))
    corrected = scrape.value("rdma_port_fec_corrected_bits_total", device="cabled0", port=1)
    assert corrected == int(theirs["rx_corrected_bits_phy"])
    assert scrape.value("rdma_port_fec_failures_total") == int(theirs["rx_pcs_symbol_err_phy"])
    assert not [name for name in scrape.names if "_hw_cc_" in name]
    assert not [line for line in guest.kernel_log() if "switched" in line]

    guest.run("rdma statistic set link cabled0/1 optional-counters cc_tx_cnp_pkts")
    (theirs,) = json.loads(guest.run("rdma -j statistic show link cabled0/1"))
    scrape = scrape_once(guest)
    assert scrape.value("rdma_port_hw_cc_tx_cnp_pkts_total") == theirs["cc_tx_cnp_pkts"] > 2**40
    assert not scrape.has("rdma_port_hw_cc_rx_ce_pkts_total")
    assert not scrape.has("hca_exporter_read_errors_total", device="cabled0")


def test_the_drivers_lines_count_and_those_from_user_space_do_not(guest, infiniband):
    def events():
        scrape = daemon.scrape("collect[]=kernel_log")
        return scrape.by("event", "rdma_device_log_events_total", device="cabled0")

    unplugged = "Port module event: module 0, Cable unplugged"
    guest.write(f"{CONTROLS}/say", unplugged)
    with exporter(guest, "--collector.kernel_log", with_capability("syslog")) as daemon:
        expected = events()
        assert expected["cable_unplugged"] > 0, "what was logged before it started"
        for event, line in {
            "cable_unplugged": unplugged,
            "cable_error": "Port module event[error]: module 0, Cable error, High Temperature",
            "command_timeout": "wait_func:1186:(pid 7): QUERY_QP(0x50b) timeout. Will cause a "
            "leak of a command resource",
        }.items():
            guest.write(f"{CONTROLS}/say", line)
            guest.write("/dev/kmsg", f"<4>{line}\n DEVICE=+platform:0000:5e:00.0\n")
            expected[event] += 1
        guest.write(f"{CONTROLS}/say", "something else")
        assert events() == expected
    guest.kernel_log()
